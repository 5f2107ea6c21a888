#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "sca/io/detail/bytes/zip.hpp"
#include "sca/io/detail/formats/array_files.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// The arrays that numpy.savez or scipy.sparse.save_npz wrote.
class Npz {
 public:
  explicit Npz(const File& file) : name_(file.name), members_(unzip(file)) {
    require(!has_member("xl/workbook.xml"), name_,
            ": this is an Excel workbook; save the table as CSV");
    std::erase_if(members_, [](const auto& member) { return !is_npy(member.second); });
    require(!members_.empty(), name_, ": this is a zip archive with no NumPy arrays; unpack it");
  }

  ItemTable read() const {
    ItemTable items;
    items.source = name_;
    if (has_member("format.npy") && has_member("data.npy")) {
      items.values = sparse();
      return items;
    }
    const File& main = main_array();
    items.values = array_values(main, parse_npy(main));
    for (const auto& [name, member] : members_) {
      const bool labels = is_one_of(name, {"y.npy", "label.npy", "labels.npy"});
      if (&member == &main || (!labels && !is_one_of(name, {"id.npy", "ids.npy"}))) continue;
      auto& list = (labels ? items.labels : items.ids) = array_labels(member, parse_npy(member));
      require(std::ssize(list) == items.rows(), member.name, ": there are ", list.size(),
              " entries for ", items.rows(), " items");
    }
    return items;
  }

 private:
  bool has_member(const std::string& name) const { return members_.contains(name); }

  const File& member(const std::string& name) const {
    require(has_member(name + ".npy"), name_, ": the sparse matrix has no array ", Quoted{name});
    return members_.at(name + ".npy");
  }

  /// The only array, or the only one with several columns.
  const File& main_array() const {
    std::vector<const File*> matrices;
    std::string names;
    for (const auto& [name, member] : members_) {
      if (members_.size() == 1 || parse_npy(member).cols > 1) matrices.push_back(&member);
      append_to(names, ", ", joined(Quoted{name}));
    }
    require(matrices.size() == 1, name_, ": it is not clear which array holds the items (", names,
            "); save that one with numpy.save");
    return *matrices[0];
  }

  Eigen::VectorXd numbers(const std::string& name) const {
    return array_values(member(name), parse_npy(member(name))).reshaped<Eigen::RowMajor>();
  }

  SparseRows<double> sparse() const {
    const std::string format = array_labels(member("format"), parse_npy(member("format")))[0];
    require(is_one_of(format, {"csr", "csc", "coo"}), name_, ": the sparse format ", Quoted{format},
            " is not read; save the matrix after tocsr()");
    const auto check = [&](bool sound) {
      require(sound, name_,
              ": the arrays of the sparse matrix do not agree, so the file is damaged");
    };
    const auto position = [&](double value, Index count) {
      check(value >= 0 && value < static_cast<double>(count) && value == std::trunc(value));
      return static_cast<Index>(value);
    };
    const Eigen::VectorXd shape = numbers("shape"), data = numbers("data");
    check(shape.size() == 2);
    const Index rows = position(shape[0], Index{1} << 53),
                cols = position(shape[1], Index{1} << 53);
    check_shape(name_, rows, cols);

    Eigen::VectorXd outer(data.size());
    const Eigen::VectorXd inner = numbers(format == "coo" ? "col" : "indices");
    if (format == "coo") {
      outer = numbers("row");
    } else {
      const Eigen::VectorXd starts = numbers("indptr");
      Index entry = 0;
      for (Index k = 1; k < starts.size(); ++k) {
        const Index end = position(starts[k], data.size() + 1);
        for (check(end >= entry); entry < end; ++entry) outer[entry] = static_cast<double>(k - 1);
      }
      check(entry == data.size());
    }
    check(outer.size() == data.size() && inner.size() == data.size());
    const bool by_column = format == "csc";
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(data.size());
    for (Index k = 0; k < data.size(); ++k) {
      entries.emplace_back(position((by_column ? inner : outer)[k], rows),
                           position((by_column ? outer : inner)[k], cols), data[k]);
    }
    SparseRows<double> values(rows, cols);
    values.setFromTriplets(entries.begin(), entries.end());
    require(values.coeffs().allFinite(), name_, ": repeated entries add up to infinity");
    return values;
  }

  std::string name_;
  std::map<std::string, File> members_;
};

}  // namespace sca::io::detail
