#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/data/schema.hpp"

// How the core sees a table. sca/table/table.hpp has the table itself, which needs utf8proc.
namespace sca {

class ItemView;

/// Named columns whose cells may be text, or empty.
class Columns {
 public:
  virtual ~Columns() = default;

  virtual Index fields() const = 0;
  virtual const std::string& name(Index field) const = 0;
  virtual FieldKind kind(Index field) const = 0;

  /// The position of the column that a model knows as `field`. It throws if there is none.
  virtual Index find(const Field& field) const = 0;

  /// Whether every cell is a number, so that the table is a matrix with names.
  virtual bool is_plain() const = 0;

  /// A cell as it was given. A vector has no text.
  virtual std::string cell(Index row, Index field) const = 0;

  /// A cell in lower case and without accents, or nothing if it is empty. Its words are parted by a
  /// space, or by a `.` or a `-` where punctuation alone parted them.
  virtual std::string folded(Index row, Index field) const = 0;

  /// A cell read as a number, a flag or a date in days since 1970, as `as` says. NaN is empty.
  virtual double number(Index row, Index field, const Field& as) const = 0;

  /// The numbers of a vector, or none if it is empty.
  virtual std::span<const float> vector(Index row, Index field) const = 0;

  /// These take a view of some of this table's rows. The second gives their features, along with
  /// records that can find the schema's views that are `needed`.
  virtual Schema describe(const ItemView& rows) const = 0;
  virtual ItemView encode(const ItemView& rows, std::shared_ptr<const Schema> schema,
                          const std::vector<bool>& needed, int threads) const = 0;
};

/// Rows of a table, ready to be compared field by field.
class Records {
 public:
  virtual ~Records() = default;

  virtual bool is_blank(Index row) const = 0;

  /// Starts to fetch a row that will soon be compared.
  virtual void prefetch(Index row) const = 0;

  /// Writes the value of each needed view to out[view]. `seconds` are of the same encoder.
  virtual void compare(Index first, const Records& seconds, Index second, float* out) const = 0;
};

/// Some of those rows, in any order.
class RecordList {
 public:
  RecordList() = default;
  explicit RecordList(std::shared_ptr<const Records> records) : records_(std::move(records)) {}

  explicit operator bool() const { return records_ != nullptr; }

  RecordList select(const std::vector<Index>& rows) const {
    if (!records_) return {};
    auto chosen = std::make_shared<std::vector<Index>>(rows);
    for (Index& row : *chosen) row = at(row);
    RecordList result(records_);
    result.rows_ = std::move(chosen);
    return result;
  }

  bool is_blank(Index row) const { return records_->is_blank(at(row)); }

  void prefetch(Index row) const { records_->prefetch(at(row)); }

  void compare(const RecordList& seconds, Edge edge, float* out) const {
    records_->compare(at(edge.first), *seconds.records_, seconds.at(edge.second), out);
  }

 private:
  Index at(Index row) const { return rows_ ? (*rows_)[row] : row; }

  std::shared_ptr<const Records> records_;
  std::shared_ptr<const std::vector<Index>> rows_;
};

}  // namespace sca
