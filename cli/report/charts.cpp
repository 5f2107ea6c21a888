#include "report/charts.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

namespace sca::cli {
namespace {

/// From white at 0 to blue at 1, and to red at -1.
std::string shade(double value) {
  const double strength = std::min(std::abs(value), 1.0);
  const auto mix = [&](double blue, double red) {
    return std::lround(255 + strength * ((value < 0 ? red : blue) - 255));
  };
  return std::format("#{:02x}{:02x}{:02x}", mix(23, 190), mix(78, 48), mix(166, 40));
}

std::string svg(Index width, Index height, std::string_view label, std::string_view content) {
  return std::format(
      R"(<svg viewBox="0 0 {0} {1}" width="{0}" role="img" aria-label="{2}">{3}</svg>)", width,
      height, label, content);
}

}  // namespace

std::string escaped(std::string_view text, Index most) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_character = (byte & 0xC0U) != 0x80;
    if (starts_character && most-- == 0) return result + "…";
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      result += std::format("&#{};", int{byte});
    } else {
      result += byte < ' ' ? ' ' : c;
    }
  }
  return result;
}

std::string_view colour(Index index) {
  static constexpr std::string_view colours[colour_count] = {
      "#2f6fce", "#ee8420", "#259b62", "#d63e4a", "#8657c9", "#1fb0c4",
      "#d9b310", "#e26fb4", "#8a5a3c", "#86b833", "#1f3a68", "#8f1f5c"};
  return index < 0 ? "#b4bac4" : colours[index % colour_count];
}

std::string swatch(Index index) {
  return std::format(R"(<i class="dot" style="background:{}"></i>)", colour(index));
}

std::string bar(std::string_view name, double length, double share, Index colour_index) {
  return std::format(R"(<span title="{0}">{0}</span><span><i style="width:{1:.1f}%;)"
                     R"(background:{2}"></i></span><span>{3:.1f}%</span>)",
                     escaped(name), 100 * length, colour(colour_index), 100 * share);
}

std::string calibration_chart(const std::vector<Evaluation::Bin>& curve) {
  const auto x = [](double value) { return 50 + 250 * value; };
  const auto y = [](double value) { return 260 - 250 * value; };
  std::string content;
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    content += std::format(R"(<path class="rule" d="M{0} 10V260M50 {1}H300"/>)"
                           R"(<text x="{0}" y="275" text-anchor="middle">{2}</text>)"
                           R"(<text x="44" y="{1}" dy="4" text-anchor="end">{2}</text>)",
                           x(tick), y(tick), tick);
  }
  std::string line;
  for (const Evaluation::Bin& bin : curve) {
    line += std::format("{:.1f},{:.1f} ", x(bin.predicted), y(bin.observed));
    content +=
        std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"><title>)"
                    "Predicted {:.3f}, observed {:.3f}</title></circle>",
                    x(bin.predicted), y(bin.observed), colour(0), bin.predicted, bin.observed);
  }
  content +=
      std::format(R"(<path d="M50 260L300 10" stroke="#8b93a1" stroke-dasharray="4"/>)"
                  R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)"
                  R"(<text x="175" y="294" text-anchor="middle">Predicted probability</text>)"
                  R"svg(<text transform="rotate(-90)" x="-135" y="11" text-anchor="middle">)svg"
                  "Share that is similar</text>",
                  line, colour(0));
  return svg(310, 300, "Calibration curve", content);
}

std::string heat_map(const Grid& grid) {
  constexpr Index margin = 92;
  constexpr Index letters = 14;
  constexpr double levels = 24;
  const Index size = grid.values.rows();
  const Index cell = std::min<Index>(360 / size, 40);
  const double largest = grid.values.cwiseAbs().maxCoeff();

  // One path for each shade keeps the page small.
  std::map<long, std::string> cells;
  std::string content;
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column < size; ++column) {
      cells[std::lround(levels * grid.values(row, column) / largest)] +=
          std::format("M{0} {1}h{2}v{2}h-{2}", margin + column * cell, row * cell, cell);
    }
    const Index middle = row * cell + cell / 2 + 3;
    content += std::format(R"svg(<text x="{}" y="{}">{}</text>)svg"
                           R"svg(<text transform="rotate(-90)" x="{}" y="{}">{}</text>)svg",
                           margin - 5, middle, escaped(grid.rows[row], letters), -size * cell - 5,
                           margin + middle, escaped(grid.columns[row], letters));
  }
  content = R"(<g text-anchor="end" font-size="10" shape-rendering="crispEdges">)" + content;
  for (const auto& [level, path] : cells) {
    if (level != 0)
      content += std::format(R"(<path fill="{}" d="{}"/>)", shade(level / levels), path);
  }
  content +=
      std::format(R"(<path class="rule" d="M{0} .5h{1}v{1}h-{1}z"/></g>)", margin, size * cell);
  const Index side = margin + size * cell + 1;
  return svg(side, side, "Heat map of the metric", content);
}

std::string shaded_table(const Grid& grid, std::string_view corner, double scale, int decimals) {
  const double largest = std::max(grid.values.maxCoeff(), 1e-300);
  std::string html = std::format(R"(<div class="wide"><table class="shaded"><tr><th>{})", corner);
  for (Index k = 0; k < grid.values.cols(); ++k) {
    html += std::format("<th>{}{}", swatch(k), escaped(grid.columns[k]));
  }
  for (Index row = 0; row < grid.values.rows(); ++row) {
    html += "<tr><th>" + escaped(grid.rows[row], 40);
    for (const double value : grid.values.row(row)) {
      html += std::format(R"(<td style="background:{}{}">)", shade(value / largest),
                          value > 0.65 * largest ? ";color:#fff" : "");
      // clang 22 cannot check a precision that is an argument in GCC's C++26 library.
      const double shown = scale * value;
      html += std::vformat("{:.{}f}", std::make_format_args(shown, decimals));
    }
  }
  return html + "</table></div>";
}

std::string scatter_map(const std::vector<MapPoint>& points, Index MapPoint::* key,
                        const std::vector<std::string>& legend) {
  constexpr Index width = 480;
  constexpr Index height = 400;
  const auto axis = [&](double MapPoint::* coordinate, double length) {
    const auto [low, high] = std::ranges::minmax(points, {}, coordinate);
    const double middle = (low.*coordinate + high.*coordinate) / 2;
    const double span = std::max(high.*coordinate - low.*coordinate, 1e-300);
    return [=](const MapPoint& point) {
      return length / 2 + (point.*coordinate - middle) / span * (length - 24);
    };
  };
  const auto x = axis(&MapPoint::x, width);
  const auto y = axis(&MapPoint::y, height);

  std::map<Index, std::string> dots;
  for (const MapPoint& point : points) {
    dots[point.*key < std::ssize(legend) ? point.*key : -1] +=
        std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", x(point), height - y(point));
  }
  std::string content =
      std::format(R"(<path class="rule" d="M.5 .5H{}V{}H.5z"/>)", width - 0.5, height - 0.5);
  std::string keys;
  for (const auto& [index, circles] : dots) {
    content += std::format(R"(<g fill="{}" fill-opacity=".6">{}</g>)", colour(index), circles);
    keys += std::format("<span>{}{}</span>", swatch(index),
                        index < 0 ? "other" : escaped(legend[index], 30));
  }
  return svg(width, height, "Map of pair signatures", content) + R"(<p class="legend">)" + keys +
         "</p>";
}

}  // namespace sca::cli
