#pragma once

#include "sca/explain/sentences.hpp"
#include "sca/io/model_notes.hpp"
#include "sca/runtime_model.hpp"

// Lets a saved model explain itself without its training items.
namespace sca::io {

/// Notes what the components mean on `pairs`, and what a usual pair of the training `items` is
/// like. It notes nothing if the items are too few.
inline void describe(ModelNotes& notes, const RuntimeModel& model, const ItemView& items,
                     const Pairs& pairs) {
  if (items.rows() < Explainer::fewest_items) return;
  const Explainer explainer = model.explainer(items, notes.features);
  notes.sentences = to_string(sentences(explainer, items, pairs));
  notes.usual = explainer.usual();
}

/// It takes the usual pair from the notes, or if they have none, from `items`.
inline Explainer explainer(const RuntimeModel& model, const ModelNotes& notes,
                           const ItemView& items) {
  return model.explainer(items, notes.features, notes.usual);
}

}  // namespace sca::io
