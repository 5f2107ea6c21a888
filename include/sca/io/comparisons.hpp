#pragma once

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/data/comparisons.hpp"
#include "sca/io/detail/columns/item_records.hpp"

namespace sca::io {
namespace detail {

/// Calls add(rows, votes, votes against) on each row. The ids' order is the judgement.
template <std::size_t count, class Add>
void read_comparisons(File file, ItemIds& ids, const TableOptions& options, Shape shape,
                      bool two_sided, const Add& add) {
  constexpr std::size_t answer = count, votes = count + 1, against = count + 2;
  shape.roles.push_back({"answer", Role::named, "choice chosen response selected label correct"});
  shape.roles.push_back({"votes", Role::trailing, "votescloser votesfor weight count"});
  if (two_sided) shape.roles.push_back({"against", Role::trailing, "votesfarther votesagainst"});
  ItemRecords<count> records(std::move(file), options, std::move(shape), ids);
  if (const auto column = records.column(answer)) {
    fail(records.name(), ": ", column->description(),
         " seems to hold the answers, but the order of the items must give them; ",
         "reorder each row, or if the order is right, give ", records.option_for(answer, "none"));
  }
  records.for_each([&](const auto& rows) {
    add(rows, records.weight(votes), two_sided ? records.weight(against, 0) : 0);
  });
}

inline Triplets parse_triplets(File file, ItemIds ids, const TableOptions& options) {
  Shape shape{{{"anchor"}, {"closer"}, {"farther"}},
              "anchor positive negative,anchor pos neg,head winner loser,query positive "
              "negative,reference near far,anchor closer further"};
  Triplets triplets;
  read_comparisons<3>(std::move(file), ids, options, std::move(shape), true,
                      [&](const auto& rows, double votes, double against) {
                        if (votes > 0) triplets.add(rows[0], rows[1], rows[2], votes);
                        if (against > 0) triplets.add(rows[0], rows[2], rows[1], against);
                      });
  return triplets;
}

inline OddOneOut parse_odd_one_out(File file, ItemIds ids, const TableOptions& options) {
  Shape shape{{{"first"}, {"second"}, {"odd", Role::id, "oddoneout oddone outlier"}}};
  OddOneOut triples;
  read_comparisons<3>(std::move(file), ids, options, std::move(shape), false,
                      [&](const auto& rows, double votes, double) {
                        if (votes > 0) triples.add(rows[0], rows[1], rows[2], votes);
                      });
  return triples;
}

inline Quadruplets parse_quadruplets(File file, ItemIds ids, const TableOptions& options) {
  Shape shape{{{"first"}, {"second"}, {"third"}, {"fourth"}}, "a b c d,i j k l"};
  Quadruplets quadruplets;
  read_comparisons<4>(std::move(file), ids, options, std::move(shape), true,
                      [&](const auto& rows, double votes, double against) {
                        if (votes > 0) quadruplets.add(rows[0], rows[1], rows[2], rows[3], votes);
                        if (against > 0)
                          quadruplets.add(rows[2], rows[3], rows[0], rows[1], against);
                      });
  return quadruplets;
}

}  // namespace detail

/// Reads rows of anchor, closer and farther, and optionally the votes for and against that order.
inline Triplets read_triplets(const std::filesystem::path& path, ItemIds items,
                              const TableOptions& options = {}) {
  return detail::parse_triplets(detail::read_file(path), std::move(items), options);
}

/// Reads rows of first, second and odd, and optionally the votes.
inline OddOneOut read_odd_one_out(const std::filesystem::path& path, ItemIds items,
                                  const TableOptions& options = {}) {
  return detail::parse_odd_one_out(detail::read_file(path), std::move(items), options);
}

/// Reads rows of the closer pair and the farther pair, and optionally the votes for and against.
inline Quadruplets read_quadruplets(const std::filesystem::path& path, ItemIds items,
                                    const TableOptions& options = {}) {
  return detail::parse_quadruplets(detail::read_file(path), std::move(items), options);
}

}  // namespace sca::io
