#include <fmt/format.h>
#include <gtest/gtest.h>

#include "documents/chunker.h"
#include "documents/formats/pdf_reflow.h"

namespace quoth {
namespace {

// Lays out lines from top to bottom. A line is its font size, the gap above it and its text.
PdfPage create_page(std::initializer_list<std::tuple<float, float, const char*>> lines) {
  PdfPage page;
  float top = 50;
  for (const auto& [size, gap, text] : lines) {
    const Box box{50, top + gap, 350, top + gap + size};
    page.push_back({.box = box, .block_box = box, .font_size = size, .text = text});
    top = box.bottom;
  }
  return page;
}

std::string render_passages(std::vector<PdfPage> pages, std::span<const PdfOutlineItem> outline) {
  TextBuilder builder;
  reflow_pages(std::move(pages), outline, builder);
  const DocumentFile file = builder.finish();
  std::string rendered;
  for (const Passage& passage : chunk_document(file.view()))
    rendered +=
        fmt::format("{}{}|", format_heading_prefix(*passage.headings), passage.range.in(file.text));
  return rendered;
}

TEST(Pdf, HeadingsComeFromFontSizeNumberingAndTheOutline) {
  const PdfPage page = create_page({{20, 0, "Handbook"},
                                    {14, 20, "Leave"},
                                    {10, 10, "Everyone has paid leave."},
                                    {10, 10, "1.1 Study leave"},
                                    {10, 4, "It lasts for five days."},
                                    {14, 20, "Pay"},
                                    {10, 10, "Overtime"},
                                    {10, 4, "It is paid at the double rate."}});
  const std::vector<PdfOutlineItem> outline = {{1, 1, "Pay"}, {1, 2, "Overtime"}};
  EXPECT_EQ(render_passages({page}, outline),
            "Handbook. Handbook.|Handbook > Leave. Everyone has paid leave.|"
            "Handbook > Leave > 1.1 Study leave. It lasts for five days.|"
            "Handbook > Pay > Overtime. It is paid at the double rate.|");
}

TEST(Pdf, FootnoteFollowsTheSentenceThatItInterrupts) {
  EXPECT_EQ(render_passages({create_page({{10, 0, "The bridge opened to the public in the"},
                                          {8, 30, "1 By the mayor."}}),
                             create_page({{10, 0, "spring of 1932."}})},
                            {}),
            "The bridge opened to the public in the spring of 1932.\n\n1 By the mayor.|");
}

}  // namespace
}  // namespace quoth
