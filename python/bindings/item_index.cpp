// The index that items can be added to. It is the one object here that changes, so it has a lock.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <utility>
#include <vector>

#include "hits.hpp"
#include "model.hpp"
#include "module.hpp"
#include "sca/hnsw.hpp"
#include "sca/io/index_file.hpp"
#include "text.hpp"
#include "work.hpp"

namespace sca::python {
namespace {

class SharedIndex {
 public:
  using Ids = std::vector<std::string>;

  SharedIndex(const Model& model, bool approximate)
      : named_{ItemIndex(model.runtime, approximate ? hnsw : nullptr)} {}

  SharedIndex(const Model& model, const std::filesystem::path& path)
      : named_(without_gil([&] { return io::load_index(path, model.runtime, hnsw); })) {}

  void add(const ItemView& items, const Ids& ids) {
    change([&] { named_.add(items, ids); });
  }

  void remove(const Ids& ids) {
    change([&] { named_.remove(ids); });
  }

  Array<std::uint8_t> search(const ItemView& queries, Index top, OnlyComponent component) const {
    return hit_records(read([&] { return named_.index.search(queries, {top, component}); }));
  }

  /// Of the items that have these numbers.
  std::vector<Text> ids(const VectorIn<Index>& numbers) const {
    return read([&] {
      std::vector<Text> result(numbers.size());
      for (std::size_t i = 0; i < numbers.size(); ++i) result[i] = {named_.id(numbers(i))};
      return result;
    });
  }

  bool has_ids() const {
    return read([&] { return !named_.ids.empty(); });
  }

  Index size() const {
    return read([&] { return named_.index.size(); });
  }

  void save(const std::filesystem::path& path) const {
    read([&] { io::save_index(path, named_.index, named_.ids); });
  }

 private:
  // The GIL is let go first, as the lock's holder may be waiting for it.
  template <class Work>
  std::invoke_result_t<Work> read(const Work& work) const {
    return without_gil([&] {
      const std::shared_lock lock(mutex_);
      return work();
    });
  }

  template <class Work>
  void change(const Work& work) {
    without_gil([&] {
      const std::unique_lock lock(mutex_);
      work();
    });
  }

  io::NamedIndex named_;
  mutable std::shared_mutex mutex_;
};

}  // namespace

void bind_item_index(nb::module_& module) {
  nb::class_<SharedIndex>(module, "ItemIndex")
      .def(nb::init<const Model&, bool>())
      .def(nb::init<const Model&, const std::filesystem::path&>())
      .def("add", &SharedIndex::add)
      .def("remove", &SharedIndex::remove)
      .def("search", &SharedIndex::search, nb::arg("queries"), nb::arg("top"),
           nb::arg("component").none())
      .def("ids", &SharedIndex::ids)
      .def("save", &SharedIndex::save)
      .def_prop_ro("has_ids", &SharedIndex::has_ids)
      .def_prop_ro("size", &SharedIndex::size);
}

}  // namespace sca::python
