# The CUDA back end. It needs no toolkit: the driver and NVRTC are loaded at run time.
