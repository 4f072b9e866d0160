// A small line chart, as markup for a self-contained page.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace quoth {

constexpr std::string_view kChartStyle = R"(text{font-size:12px;fill:currentColor}line{stroke:#8884}
polyline{fill:none;stroke:#2b7bd6;stroke-width:1.5}circle{fill:#2b7bd6}
polyline.ideal{stroke:#888;stroke-dasharray:4}
)";

struct ChartPoint {
  double x;
  double y;
};

// `points` are sorted by x. Returns "" if there are none. `diagonal` draws y = x over [0, 1].
std::string render_line_chart(std::string_view title, std::string_view x_label,
                              std::span<const ChartPoint> points, bool diagonal = false);

}  // namespace quoth
