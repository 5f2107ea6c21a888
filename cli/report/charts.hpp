#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/facts.hpp"

// Pieces of HTML and SVG. They take names as users wrote them, and escape them.
namespace sca::cli {

/// Text that is safe in an element or a quoted attribute, cut to `most` characters.
std::string escaped(std::string_view text, Index most = 100);

/// Colours repeat after this many.
inline constexpr Index colour_count = 12;

/// Grey for a negative index.
std::string_view colour(Index index);
std::string swatch(Index index);

/// One labelled bar, `length` from 0 to 1, for an element of class "bars".
std::string bar(std::string_view name, double length, double share, Index colour_index);

std::string calibration_chart(const std::vector<Evaluation::Bin>& curve);

/// Blue is positive and red negative.
std::string heat_map(const Grid& grid);

/// A table of values from 0 up, shaded, with a column for each component.
std::string shaded_table(const Grid& grid, std::string_view corner, double scale, int decimals);

/// Coloured by `key`. Keys without an entry in `legend` are grey.
std::string scatter_map(const std::vector<MapPoint>& points, Index MapPoint::* key,
                        const std::vector<std::string>& legend);

}  // namespace sca::cli
