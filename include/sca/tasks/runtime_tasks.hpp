#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sca/tasks/classifier.hpp"
#include "sca/tasks/search.hpp"

// What RuntimeModel gives to keep between calls. Copies share their state, which does not change.
namespace sca {

/// A SearchIndex of any type.
class RuntimeIndex {
 public:
  using Candidates = std::vector<std::vector<Index>>;

  template <class MetricType>
  explicit RuntimeIndex(SearchIndex<MetricType> index)
      : any_(std::make_shared<const Typed<MetricType>>(std::move(index))) {}

  Index size() const { return any_->size(); }

  SearchHits search(const ItemView& queries, const SearchOptions& options = {},
                    const Exclude& exclude = {}) const {
    return any_->search(queries, options, exclude);
  }

  SearchHits neighbors(const std::vector<Index>& rows, const SearchOptions& options = {},
                       const Exclude& exclude = {}) const {
    return any_->neighbors(rows, options, exclude);
  }

  SearchHits search_among(const ItemView& queries, const Candidates& candidates,
                          Index top = SearchOptions().top, const Exclude& exclude = {}) const {
    return any_->search_among(queries, candidates, top, exclude);
  }

 private:
  struct Any {
    virtual ~Any() = default;
    virtual Index size() const = 0;
    virtual SearchHits search(const ItemView&, const SearchOptions&, const Exclude&) const = 0;
    virtual SearchHits neighbors(const std::vector<Index>&, const SearchOptions&,
                                 const Exclude&) const = 0;
    virtual SearchHits search_among(const ItemView&, const Candidates&, Index,
                                    const Exclude&) const = 0;
  };

  template <class MetricType>
  struct Typed final : Any {
    SearchIndex<MetricType> index;

    explicit Typed(SearchIndex<MetricType> typed) : index(std::move(typed)) {}
    Index size() const override { return index.size(); }
    SearchHits search(const ItemView& queries, const SearchOptions& options,
                      const Exclude& exclude) const override {
      return index.search(queries, options, exclude);
    }
    SearchHits neighbors(const std::vector<Index>& rows, const SearchOptions& options,
                         const Exclude& exclude) const override {
      return index.neighbors(rows, options, exclude);
    }
    SearchHits search_among(const ItemView& queries, const Candidates& candidates, Index top,
                            const Exclude& exclude) const override {
      return index.search_among(queries, candidates, top, exclude);
    }
  };

  std::shared_ptr<const Any> any_;
};

/// A Classifier of any type.
class RuntimeClassifier {
 public:
  template <class MetricType>
  explicit RuntimeClassifier(Classifier<MetricType> classifier)
      : classes_(classifier.classes()),
        scores_([kept = std::make_shared<const Classifier<MetricType>>(std::move(classifier))](
                    const ItemView& queries) { return kept->scores(queries); }) {}

  const std::vector<std::string>& classes() const { return classes_; }
  Eigen::MatrixXd scores(const ItemView& queries) const { return scores_(queries); }
  std::vector<Prediction> predict(const ItemView& queries) const {
    return detail::most_probable(scores(queries), classes_);
  }

 private:
  std::vector<std::string> classes_;
  std::function<Eigen::MatrixXd(const ItemView&)> scores_;
};

}  // namespace sca
