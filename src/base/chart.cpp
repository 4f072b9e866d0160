#include "base/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/html.h"

namespace quoth {
namespace {

// Maps a value range, extended to round tick values, onto a pixel range.
struct Axis {
  double low;
  double tick;
  int tick_count;
  double from;
  double to;

  Axis(double minimum, double maximum, double first_pixel, double last_pixel)
      : from(first_pixel), to(last_pixel) {
    const double raw_tick = (maximum > minimum ? maximum - minimum : 1) / 5;
    const double unit = std::pow(10, std::floor(std::log10(raw_tick)));
    tick = unit;
    for (const double multiple : {2, 5, 10}) {
      if (tick < raw_tick) tick = multiple * unit;
    }
    low = std::floor(minimum / tick) * tick;
    tick_count = std::max(1, static_cast<int>(std::ceil((maximum - low) / tick)));
  }
  [[nodiscard]] double to_pixel(double value) const {
    return from + ((to - from) * (value - low) / (tick * tick_count));
  }
};

}  // namespace

std::string render_line_chart(std::string_view title, std::string_view x_label,
                              std::span<const ChartPoint> points, bool diagonal) {
  if (points.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &ChartPoint::y);
  const Axis x(0, diagonal ? 1 : points.back().x, 50, 500);
  const Axis y(diagonal ? 0 : lowest.y, diagonal ? 1 : highest.y, 240, 10);

  std::string svg = fmt::format(
      R"(<section><h2>{0}</h2><svg viewBox="0 0 520 280" role="img" aria-label="{0}, ending at {1:.4g}">)",
      escape_html(title), points.back().y);
  for (int i = 0; i <= y.tick_count; ++i) {
    const double value = y.low + (i * y.tick);
    svg += fmt::format(
        R"(<line x1="50" x2="500" y1="{0:.1f}" y2="{0:.1f}"/><text x="44" y="{0:.1f}" dy="4" text-anchor="end">{1:g}</text>)",
        y.to_pixel(value), value);
  }
  for (int i = 0; i <= x.tick_count; ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="258" text-anchor="middle">{:g}</text>)",
                       x.to_pixel(i * x.tick), i * x.tick);
  }
  if (diagonal) svg += R"(<polyline class="ideal" points="50,240 500,10"/>)";
  std::string line;
  for (const ChartPoint point : points) {
    line += fmt::format("{:.1f},{:.1f} ", x.to_pixel(point.x), y.to_pixel(point.y));
    if (points.size() <= 40)
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x.to_pixel(point.x),
                         y.to_pixel(point.y));
  }
  return svg +
         fmt::format(
             R"(<text x="275" y="276" text-anchor="middle">{}</text><polyline points="{}"/></svg></section>)",
             escape_html(x_label), line) +
         '\n';
}

}  // namespace quoth
