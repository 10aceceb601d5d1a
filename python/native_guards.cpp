// The thousands of dictionary reads with which a call of a traced model begins, as loops over flat tables.
// The caches are cold by then, so each read costs what it misses. Nothing here owns a reference, because the garbage
// collector could not follow it: callers keep the entries that they pass alive. They also hold the interpreter's lock.
#include <nanobind/nanobind.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

bool is_dictionary(PyObject* object) { return PyDict_CheckExact(object) || PyODict_CheckExact(object); }

// Differs for every state of every dictionary. 0 if this Python keeps no such count.
std::uint64_t version_of([[maybe_unused]] PyObject* dictionary) {
#if PY_VERSION_HEX < 0x030D0000 && !defined(PYPY_VERSION)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return reinterpret_cast<PyDictObject*>(dictionary)->ma_version_tag;
#pragma GCC diagnostic pop
#else
  return 0;
#endif
}

// The objects at the ends of paths, each of which is a root and the keys of dictionaries within dictionaries.
class Paths {
 public:
  int add(nb::handle root, nb::handle keys) {
    int place = step(kNoParent, root.ptr());
    for (const nb::handle key : keys) place = step(place, key.ptr());
    return place;
  }

  void finish() { places_.clear(); }

  // False if a dictionary on the way is missing, or is something else.
  bool follow() {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (index + kAhead < steps_.size()) prefetch(steps_[index + kAhead].value);
      Step& step = steps_[index];
      if (step.parent == kNoParent) continue;
      PyObject* dictionary = steps_[step.parent].value;
      if (dictionary == nullptr || !is_dictionary(dictionary)) return false;
      const std::uint64_t version = version_of(dictionary);
      if (version == step.version && version != 0) continue;
      step.value = PyDict_GetItem(dictionary, step.key);
      step.version = version;
    }
    return true;
  }

  // Null if the last key is absent. It is valid from `follow` until any Python runs.
  [[nodiscard]] PyObject* operator[](int place) const { return steps_[place].value; }

 private:
  static constexpr int kNoParent = -1;
  static constexpr std::size_t kAhead = 64;

  struct Step {
    PyObject* key;
    PyObject* value;
    std::uint64_t version;  // of the dictionary, when it had this value
    int parent;
  };

  // An object's pointer to its attributes lies in front of it, and a dictionary's version in its fourth word.
  static void prefetch(const PyObject* object) {
    constexpr Address kReach = 3 * sizeof(void*);
    __builtin_prefetch(pointer<void>(reinterpret_cast<Address>(object) - kReach));
    __builtin_prefetch(pointer<void>(reinterpret_cast<Address>(object) + kReach));
  }

  int step(int parent, PyObject* key) {
    const auto [found, is_new] = places_.try_emplace({parent, key}, static_cast<int>(steps_.size()));
    if (is_new) steps_.push_back({key, parent == kNoParent ? key : nullptr, 0, parent});
    return found->second;
  }

  std::vector<Step> steps_;
  std::map<std::pair<int, PyObject*>, int> places_;
};

enum class Test : std::uint8_t { kIdentical, kEqual, kType, kAttributes, kPresent, kAbsent, kEmpty, kKeys };

bool has_keys(PyObject* dictionary, PyObject* keys) {
  if (!PyDict_CheckExact(dictionary) || PyDict_GET_SIZE(dictionary) != PyTuple_GET_SIZE(keys)) return false;
  PyObject* key = nullptr;
  for (Py_ssize_t position = 0, index = 0; PyDict_Next(dictionary, &position, &key, nullptr) != 0; ++index) {
    if (key != PyTuple_GET_ITEM(keys, index)) return false;
  }
  return true;
}

bool has_attributes(PyObject* object, PyObject* attributes) {
  const nb::object found = nb::steal(PyObject_GenericGetDict(object, nullptr));
  if (!found.is_valid()) PyErr_Clear();
  return found.ptr() == attributes;
}

class Conditions {
 public:
  // Each entry is a root, a tuple of keys, a Test, and the object that it expects.
  explicit Conditions(const nb::list& entries) {
    for (const nb::handle entry : entries) {
      const nb::object expected = entry[3];
      conditions_.push_back({expected.ptr(), paths_.add(entry[0], entry[1]), nb::cast<Test>(entry[2])});
    }
    paths_.finish();
  }

  // Where identity does not settle an equality, `decide` is called with the Test and the two objects.
  bool hold(nb::handle decide) {
    if (!paths_.follow()) return false;
    std::vector<std::pair<const Condition*, nb::object>> doubtful;
    for (const Condition& condition : conditions_) {
      PyObject* value = paths_[condition.place];
      if (is_met(condition, value)) continue;
      if (value == nullptr || (condition.test != Test::kEqual && condition.test != Test::kKeys)) return false;
      doubtful.emplace_back(&condition, nb::borrow(value));
    }
    for (const auto& [condition, value] : doubtful) {
      if (!decide(condition->test, value, nb::handle(condition->expected)).is(nb::bool_(true))) return false;
    }
    return true;
  }

 private:
  struct Condition {
    PyObject* expected;
    int place;
    Test test;
  };

  static bool is_met(const Condition& condition, PyObject* value) {
    if (value == nullptr) return condition.test == Test::kAbsent;
    switch (condition.test) {
      case Test::kIdentical:
      case Test::kEqual:
        return value == condition.expected;
      case Test::kType:
        return reinterpret_cast<PyObject*>(Py_TYPE(value)) == condition.expected;
      case Test::kAttributes:
        return has_attributes(value, condition.expected);
      case Test::kPresent:
        return true;
      case Test::kAbsent:
        return false;
      case Test::kEmpty:
        return is_dictionary(value) && PyDict_GET_SIZE(value) == 0;
      case Test::kKeys:
        return has_keys(value, condition.expected);
    }
    return false;
  }

  Paths paths_;
  std::vector<Condition> conditions_;
};

class Gatherer {
 public:
  // Each entry is a root and a tuple of keys, or None for the next of those that `gather` is given.
  explicit Gatherer(const nb::list& entries) {
    for (const nb::handle entry : entries) places_.push_back(entry.is_none() ? kGiven : paths_.add(entry[0], entry[1]));
    paths_.finish();
  }

  nb::list gather(const nb::tuple& given) {
    auto result = nb::steal<nb::list>(PyList_New(static_cast<Py_ssize_t>(places_.size())));
    if (!result.is_valid()) throw nb::python_error();
    const bool followed = paths_.follow();
    std::size_t next = 0;
    for (std::size_t index = 0; index < places_.size(); ++index) {
      PyObject* value = nullptr;
      if (places_[index] == kGiven) {
        if (next < given.size()) value = PyTuple_GET_ITEM(given.ptr(), static_cast<Py_ssize_t>(next++));
      } else if (followed) {
        value = paths_[places_[index]];
      }
      if (value == nullptr) throw nb::key_error("an attribute of the model has gone during its forward pass");
      prefetch_fields(value);
      PyList_SET_ITEM(result.ptr(), static_cast<Py_ssize_t>(index), Py_NewRef(value));
    }
    return result;
  }

 private:
  static constexpr int kGiven = -1;

  // A tensor's description, which the caller reads next, hangs from one of the first words of its object.
  static void prefetch_fields(PyObject* object) {
    std::array<Address, 2> words{};
    if (std::cmp_less(Py_TYPE(object)->tp_basicsize, sizeof(PyObject) + sizeof words)) return;
    std::memcpy(words.data(), object + 1, sizeof words);
    for (const Address word : words) {
      for (Address offset = 0; word > 1 && offset <= 192; offset += 64)
        __builtin_prefetch(pointer<void>(word + offset));
    }
  }

  Paths paths_;
  std::vector<int> places_;
};

}  // namespace

void bind_guards(nb::module_& module) {
  nb::enum_<Test>(module, "Test")
      .value("identical", Test::kIdentical)
      .value("equal", Test::kEqual)
      .value("type", Test::kType)
      .value("attributes", Test::kAttributes)
      .value("present", Test::kPresent)
      .value("absent", Test::kAbsent)
      .value("empty", Test::kEmpty)
      .value("keys", Test::kKeys);
  nb::class_<Conditions>(module, "Conditions")
      .def(nb::init<const nb::list&>(), "entries"_a)
      .def("hold", &Conditions::hold, "decide"_a);
  nb::class_<Gatherer>(module, "Gatherer")
      .def(nb::init<const nb::list&>(), "entries"_a)
      .def("gather", &Gatherer::gather);
}

}  // namespace convfuse
