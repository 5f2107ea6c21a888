#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/text/cells.hpp"

// What a column's name says of it.
namespace sca::io::detail {

/// The words of a name in lower case: "userID_2" has "user", "id" and "2".
inline std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  for (char before = ' '; const char c : name) {
    constexpr std::string_view joints = " _-.:#%";
    const bool starts = joints.contains(before) || is_digit(c) != is_digit(before) ||
                        (is_upper(c) && !is_upper(before));
    before = c;
    if (joints.contains(c)) continue;
    if (starts) words.emplace_back();
    words.back() += lower(c);
  }
  return words;
}

/// The words run together, so that "item_1", "Item 1" and "item1" are one name.
inline std::string plain_name(std::string_view name) {
  std::string plain;
  for (const std::string& word : words_of(name)) plain += word;
  return plain;
}

inline bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words_of(name),
                             [&](const auto& word) { return is_one_of(word, words); });
}

/// A name such as "e12", in its two parts.
struct Numbered {
  std::string_view stem;
  Index number = 0;
  friend bool operator==(const Numbered&, const Numbered&) = default;
};

inline std::optional<Numbered> numbered(std::string_view name) {
  const std::size_t start = name.find_last_not_of("0123456789") + 1;
  const auto number = to_whole(name.substr(start));
  return number ? std::optional(Numbered{name.substr(0, start), *number}) : std::nullopt;
}

/// How pandas and R head their row names.
inline bool is_index_name(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: 0") ||
         is_one_of(plain_name(name), {"rownames", "level0"});
}

/// A name for the row itself, rather than for something that the row mentions.
inline bool is_row_name(std::string_view name) {
  return is_index_name(name) ||
         is_one_of(plain_name(name), {"id", "idx", "index", "row", "rowid", "rownum", "rownumber",
                                      "pairid", "pairno", "testid"});
}

inline bool is_id_name(std::string_view name) {
  return is_row_name(name) ||
         has_word(name, {"id", "uuid", "guid", "qid", "userid", "itemid", "movieid", "sampleid",
                         "customerid", "productid", "patientid", "recordid", "passengerid"});
}

/// A name such as "CustomerNo" or "CUSTID", which is for ids only if every row has its own number.
inline bool hints_at_id(std::string_view name) {
  return has_word(name, {"no", "nr", "number", "code", "key", "serial"}) || name.ends_with("ID") ||
         name == "#";
}

inline bool is_entity_name(std::string_view name) {
  return is_one_of(name, {"name", "user", "item", "customer", "product", "movie", "film", "book",
                          "artist", "author", "paper", "person", "sample"});
}

inline bool is_note_name(std::string_view name) {
  return has_word(name, {"note", "notes", "comment", "comments", "remark", "remarks"});
}

/// A name for a number or a verdict that is higher for pairs that are less alike.
inline bool is_distance_name(std::string_view name) {
  return has_word(name, {"distance", "dist", "dissimilar", "dissimilarity", "different",
                         "difference", "diff", "distinct", "mismatch", "not", "non"});
}

/// The words that tell the two ends of a pair apart.
inline constexpr std::pair<std::string_view, std::string_view> sides[] = {
    {"1", "2"},          {"a", "b"},           {"l", "r"},           {"x", "y"},
    {"i", "j"},          {"u", "v"},           {"left", "right"},    {"ltable", "rtable"},
    {"first", "second"}, {"source", "target"}, {"src", "dst"},       {"from", "to"},
    {"start", "end"},    {"head", "tail"},     {"subject", "object"}};

inline bool is_end_name(std::string_view name) {
  return std::ranges::any_of(
      sides, [&](const auto& side) { return is_one_of(name, {side.first, side.second}); });
}

/// Whether the names differ only in their sides, as "word1" and "word2" do.
inline bool are_two_sides(std::string_view one, std::string_view other) {
  const auto first = words_of(one), second = words_of(other);
  const auto [left, right] = std::ranges::mismatch(first, second);
  if (left == first.end() || right == second.end()) return false;
  return std::equal(left + 1, first.end(), right + 1, second.end()) &&
         std::ranges::contains(sides, std::pair<std::string_view, std::string_view>(*left, *right));
}

inline bool is_label_name(std::string_view name) {
  return is_one_of(name,
                   {"label", "labels", "class", "target", "category", "tag", "tags", "genres"});
}

inline bool is_timestamp_name(std::string_view name) {
  return has_word(name, {"timestamp", "datetime", "unixtime"}) || is_one_of(name, {"ts", "date"});
}

/// A name for when a row was stored, rather than for a date that it tells of.
inline bool is_stamp_name(std::string_view name) {
  return has_word(name, {"timestamp", "ts", "time", "datetime", "created", "updated", "modified"});
}

inline bool is_calendar_name(std::string_view name) {
  return is_one_of(name, {"day", "month", "year", "hour"});
}

/// A name that may be for a point in time or for a duration, so the content must decide.
inline bool hints_at_time(std::string_view name) {
  return has_word(name, {"time", "date", "day", "ts", "at", "epoch", "created", "updated", "when"});
}

}  // namespace sca::io::detail
