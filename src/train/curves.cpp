#include "train/curves.h"

#include <vector>

#include "base/chart.h"
#include "base/files.h"
#include "base/html.h"
#include "store/model_directory.h"

namespace quoth {
namespace {

std::string render_metric_chart(std::string_view title, const OrderedJson& rows,
                                const char* pointer) {
  const OrderedJson::json_pointer key(pointer);
  std::vector<ChartPoint> points;
  for (const OrderedJson& row : rows) {
    if (row.contains(key)) points.push_back({row["step"], row[key]});
  }
  return render_line_chart(title, "step", points);
}

}  // namespace

void write_metrics(const OrderedJson& rows, const std::filesystem::path& directory) {
  std::string lines;
  for (const OrderedJson& row : rows) lines += dump_json(row) + '\n';
  write_atomically(directory / kMetricsFile, lines);
  const std::string charts =
      render_metric_chart("Training loss", rows, "/loss") +
      render_metric_chart("Dev loss", rows, "/dev/loss") +
      render_metric_chart("Dev F1", rows, "/dev/f1") +
      render_metric_chart("Dev F1 on answerable questions, with --always-answer", rows,
                          "/dev/always_answer_HasAns_f1") +
      render_metric_chart("Examples a second", rows, "/examples_per_second");
  write_atomically(directory / kCurvesFile,
                   render_html_page("Training curves", kChartStyle,
                                    "<div class=\"panels\">\n" + charts + "</div>\n"));
}

}  // namespace quoth
