#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sca/index/item_index.hpp"
#include "sca/match/record_finder.hpp"
#include "sca/match/tokens.hpp"

// Makes the Finder that suits a model and its items.
namespace sca::detail::matching {

/// The items, and the queries if there are any. Both must outlive the finder.
struct Sides {
  const ItemView& items;
  const ItemView* queries = nullptr;

  Index rows() const { return items.rows() + (queries ? queries->rows() : 0); }
  Index seekers() const { return (queries ? *queries : items).rows(); }
};

inline Finder table_finder(const std::vector<Field>& fields, const Sides& sides, ScoreEdges score,
                           int threads) {
  const Index items = sides.items.rows();
  const Tokenizer tokenizer(fields, sides.items);
  const TokenReader of_items = tokenizer.reader(sides.items);
  const TokenReader of_queries = tokenizer.reader(sides.queries ? *sides.queries : sides.items);
  const TokenReader read = [&](Index row, std::vector<Token>& tokens) {
    row < items ? of_items(row, tokens) : of_queries(row - items, tokens);
  };

  const auto records =
      std::make_shared<RecordFinder>(items, sides.rows(), read, std::move(score), threads);
  return {items,
          sides.rows(),
          sides.queries != nullptr,
          records->usual_top(),
          std::bind_front(&RecordFinder::find, records),
          std::bind_front(&RecordFinder::check, records)};
}

inline ScoreEdges edge_scorer(const RuntimeModel& model, const Sides& sides) {
  const auto make =
      [&]<class MetricType, class Local>(const NoisyOr<MetricType, Local>& typed) -> ScoreEdges {
    const auto scorer =
        std::make_shared<const Scorer<MetricType, Local>>(typed, sides.items, model.threads());
    const auto queries = sides.queries ? std::make_shared<const PreparedItems<MetricType, Local>>(
                                             scorer->prepare(*sides.queries))
                                       : nullptr;
    return [=](std::span<const Edge> edges, std::span<double> log_odds) {
      std::vector<Edge> own(edges.begin(), edges.end());
      for (Edge& edge : own) edge.first -= static_cast<std::int32_t>(queries ? scorer->size() : 0);
      scorer->score_run(queries ? *queries : scorer->items(), own,
                        [&](const auto& block, Index begin, Index count) {
                          const auto lanes = block.log_odds();
                          for (Index i = 0; i < count; ++i) log_odds[begin + i] = lanes[i];
                        });
    };
  };
  return std::visit(make, model.any());
}

inline Finder index_finder(const RuntimeModel& model, const Sides& sides, GraphMaker graphs) {
  constexpr Index usual_top = 8;
  // Building a graph takes about as long as scanning the items for this many rows.
  constexpr Index few_seekers = 20'000;
  const auto index =
      std::make_shared<ItemIndex>(model, sides.seekers() > few_seekers ? graphs : nullptr);
  index->add(sides.items);
  const auto find = [index, queries = sides.queries](std::span<const Index> rows, Index top,
                                                     double cut) {
    // The hits of so many rows at a time take little memory.
    const Index batch = std::max<Index>((1 << 20) / top, 1);
    ScoredEdges pairs;
    for (Index begin = 0; begin < std::ssize(rows); begin += batch) {
      std::vector<Index> own(std::from_range,
                             rows.subspan(begin, std::min(batch, std::ssize(rows) - begin)));
      for (Index& row : own) row -= queries ? index->size() : 0;
      const SearchHits hits = queries ? index->search(queries->select(own), {.top = top})
                                      : index->neighbors(own, {.top = top});
      for (std::size_t at = 0; at < own.size(); ++at) {
        for (const Hit& hit : hits[at]) {
          if (hit.log_odds > cut)
            pairs.push_back({descending(rows[begin + at], hit.item), hit.log_odds});
        }
      }
    }
    sort_and_unite(pairs);
    return pairs;
  };
  return {sides.items.rows(), sides.rows(), sides.queries != nullptr, usual_top, find};
}

/// What a model ignores must not decide which pairs it sees.
template <class MetricType, class Local>
std::vector<Field> fields_in_use(const NoisyOr<MetricType, Local>& model) {
  const Schema& schema = *model.encoder().schema();
  std::vector<bool> used(schema.fields.size() + 1);
  for (const auto& component : model.components()) {
    for (std::size_t view = 0; view < component.view_weights().size(); ++view) {
      if (component.view_weights()[view] > 0) used[schema.views[view].field] = true;
    }
    for (Index field = 0, feature = 0; field <= schema.all_text(); ++field) {
      const Index end =
          field < schema.all_text() ? feature + schema.fields[field].features() : model.features();
      for (; feature < end; ++feature)
        used[field] = used[field] || component.weight_of(feature) > 0;
    }
  }
  std::vector<Field> fields;
  for (std::size_t k = 0; k < schema.fields.size(); ++k) {
    if (used[k] || (used.back() && schema.fields[k].kind == FieldKind::text))
      fields.push_back(schema.fields[k]);
  }
  return fields;
}

inline Finder finder_for(const RuntimeModel& model, const Sides& sides, GraphMaker graphs) {
  require(sides.rows() < std::numeric_limits<std::int32_t>::max(), "there are too many rows");
  if (!model.encoder().schema()) return index_finder(model, sides, graphs);
  const auto fields =
      std::visit([](const auto& typed) { return fields_in_use(typed); }, model.any());
  return table_finder(fields, sides, edge_scorer(model, sides), model.threads());
}

}  // namespace sca::detail::matching
