"""The workloads that KernelIndex already catalogues. A record of one of them points there instead of describing it."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    workload: str  # the catalogue's workloadDigest
    source: str  # the digest of KernelBench's problem file at commit 423217d
    operation: str  # the workload's operationSpecDigest, which an implementation must name too


CATALOGUE = (
    Entry(
        "level1/81",
        "sha256:eff59285fe62752be38fdf5e0d388322ab0ba2092bc7e1a573c5b73d7125f00d",
        "sha256:8f292796522673552a00abd3f89843964ea9e60b06770c4554c9cba602c3499e",
        "sha256:506b3c71045abada282948f40466c38df5489b55bbc8e7f4e28294feea5731d7",
    ),
    Entry(
        "level1/57",
        "sha256:dea87d5da40ad87176661f08514078badc824b8508322f9fba318d9bc1c060b3",
        "sha256:9e84df45806e4fa36bef9b8ef98f255d86470ff81735e9ee98d2c721634fde52",
        "sha256:554aed54df66d5d31fe2729fc4adf7d5799266964e0169dbd737d2b38f3c48b8",
    ),
    Entry(
        "level2/93",
        "sha256:5c7861ce8ffce7b205188bd420544b2abe8078acd955e8ff6db47497c877cd47",
        "sha256:3f9c3e542afa320508390c00b28bb407b3999caa919a5885bbd03e2c8f1df547",
        "sha256:71267daea2355812be0238476ef77059566bc50e5ebc7b5035a112017268f017",
    ),
    Entry(
        "level1/80",
        "sha256:31fac1cf857bfb3dd8a6530f424b00141b23a5178b448a7eb3ce378482fd2195",
        "sha256:4706128a7dfef02da3d2ebb72874eb81db833c6b6369b5413d40985e8ad0ea39",
        "sha256:f85007dcc3e5852a967099b656c5c38cb66d643797b0c73b491c352192c4370b",
    ),
    Entry(
        "level2/23",
        "sha256:4480b7798b95b7b623af38544af889c033f3e1876f4bdc04d7cc8b4617aa633c",
        "sha256:9677116401cf1ec4ac00eb19cb6f08762d63b87b137e6ed10f2c8ec3741310fb",
        "sha256:1730a1c30bc2399fd1c4e2c0679edb0a6978903c064ba35a80509cf4bbd87fa9",
    ),
)
NAMES = {entry.workload: entry.name for entry in CATALOGUE}
OPERATIONS = {entry.workload: entry.operation for entry in CATALOGUE}
