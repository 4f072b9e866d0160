// Poppler's programs find the words and their positions. Poppler is GPL, so it is run, not linked.
#include <algorithm>
#include <array>
#include <ranges>

#include "base/fail.h"
#include "base/limits.h"
#include "base/thread_pool.h"
#include "documents/formats/child_process.h"
#include "documents/formats/formats.h"
#include "documents/formats/markup.h"
#include "documents/formats/pdf_layout.h"
#include "documents/formats/pdf_reflow.h"
#include "documents/formats/pdf_words.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// A smaller file is parsed in less time than another process takes to start.
constexpr std::size_t kMinParallelBytes = 100'000;
constexpr int kMinPagesPerProcess = 12;
constexpr std::size_t kMaxInfoBytes = 1 << 16;
constexpr std::size_t kMaxOutlineItems = 100'000;
constexpr std::size_t kMaxOutlineTitleBytes = 256;

// Handles the output of `pdftotext -bbox-layout`.
class LayoutHandler final : public MarkupHandler {
 public:
  // `text_bytes` is shared by every page range of the file.
  explicit LayoutHandler(std::atomic<std::size_t>& text_bytes) : text_bytes_(text_bytes) {}

  bool on_start_element(const Tag& tag) override {
    const auto get_edge = [&](const char* name) {
      return static_cast<float>(tag.get_number(name, 0));
    };
    const Box box{get_edge("xmin"), get_edge("ymin"), get_edge("xmax"), get_edge("ymax")};
    if (tag.name == "page") page_width_ = get_edge("width");
    if (tag.name == "block") block_ = {box, {}};
    if (tag.name == "line") line_ = {box, block_.box};
    if (tag.name == "word") word_ = {box, {}};
    return tag.name != "head";
  }

  void on_end_element(std::string_view name) override {
    if (name == "word") {
      check_utf8(word_.text, "its text");
      word_.text = collapse_spaces(word_.text);
      check_document_size(text_bytes_ += word_.text.size(), "its text");
      line_.words.push_back(std::exchange(word_, {}));
    }
    if (name == "line") block_.lines.push_back(std::exchange(line_, {}));
    if (name == "block") blocks_.push_back(std::exchange(block_, {}));
    if (name == "page") {
      assemble_lines(blocks_);
      pages.push_back(sort_in_reading_order(std::exchange(blocks_, {}), page_width_));
    }
  }

  void on_text(std::string_view text, int /*line*/) override { word_.text += text; }

  std::vector<PdfPage> pages;

 private:
  std::atomic<std::size_t>& text_bytes_;
  float page_width_ = 0;
  std::vector<PdfBlock> blocks_;
  PdfBlock block_{};
  PdfLine line_{};
  PdfWord word_{};
};

// Handles the output of `pdftohtml -xml`.
class OutlineHandler final : public MarkupHandler {
 public:
  bool on_start_element(const Tag& tag) override {
    if (tag.name == "outline") ++depth_;
    is_in_item_ = tag.name == "item" && items.size() < kMaxOutlineItems;
    if (is_in_item_) items.emplace_back(static_cast<int>(tag.get_number("page", 0)), depth_);
    return true;
  }

  void on_end_element(std::string_view name) override {
    if (name == "outline") --depth_;
    is_in_item_ = false;
  }

  void on_text(std::string_view text, int /*line*/) override {
    if (!is_in_item_ || items.back().title.size() > kMaxOutlineTitleBytes) return;
    check_utf8(text, "its outline");
    items.back().title += text;
  }

  std::vector<PdfOutlineItem> items;

 private:
  int depth_ = 0;
  bool is_in_item_ = false;
};

std::vector<PdfPage> parse_pages(const ByteSource& layout, std::atomic<std::size_t>& text_bytes) {
  LayoutHandler handler(text_bytes);
  parse_markup(Markup::html, layout, handler);
  return std::move(handler.pages);
}

// 0 if pdfinfo fails.
int count_pages(std::string_view bytes, const Deadline& deadline) {
  const ChildProcess poppler({"pdfinfo", "-"}, bytes, deadline);
  std::string info;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = info.size() < kMaxInfoBytes ? poppler.read_stdout(buffer) : 0)
    info.append(buffer.data(), count);
  // The last match, since the title precedes it and can hold any text.
  constexpr std::string_view kLabel = "\nPages:";
  const std::size_t label = info.rfind(kLabel);
  if (label == std::string::npos || info.size() >= kMaxInfoBytes) return 0;
  const std::string_view rest = std::string_view(info).substr(label + kLabel.size());
  return parse_integer(trim(rest.substr(0, rest.find('\n')))).value_or(0);
}

// The outline only refines headings, so a damaged one does not fail the document.
std::vector<PdfOutlineItem> read_outline(std::string_view bytes, const Deadline& deadline) {
  const ChildProcess poppler({"pdftohtml", "-xml", "-stdout", "-i", "-l", "1", "-", "outline"},
                             bytes, deadline);
  OutlineHandler handler;
  try {
    parse_markup(Markup::html, std::bind_front(&ChildProcess::read_stdout, &poppler), handler);
  } catch (const Error&) {
    check_deadline(deadline);
    return {};
  }
  return std::move(handler.items);
}

// Pages count from 1. A `last_page` of 0 is the end of the file.
std::vector<PdfPage> read_pages(std::string_view bytes, int first_page, int last_page,
                                const Deadline& deadline, std::atomic<std::size_t>& text_bytes) {
  // -nodiag omits diagonal watermarks.
  ChildProcess poppler({"pdftotext", "-bbox-layout", "-nodiag", "-enc", "UTF-8", "-f",
                        std::to_string(first_page), "-l", std::to_string(last_page), "-", "-"},
                       bytes, deadline);
  if (!poppler.is_started())
    fail("PDFs need Poppler's pdftotext, which is not on the PATH; install poppler-utils");
  std::vector<PdfPage> pages =
      parse_pages(std::bind_front(&ChildProcess::read_stdout, &poppler), text_bytes);
  if (!poppler.wait_for_success()) {
    if (poppler.read_stderr().contains("password"))
      fail("it is encrypted; save it without a password");
    fail("it is damaged, or is not a PDF; save it again");
  }
  return pages;
}

}  // namespace

void parse_pdf_layout(const ByteSource& layout, TextBuilder& output) {
  std::atomic<std::size_t> text_bytes = 0;
  reflow_pages(parse_pages(layout, text_bytes), {}, output);
}

void parse_pdf(std::string_view bytes, const ParseOptions& options, TextBuilder& output) {
  ThreadPool pool(bytes.size() < kMinParallelBytes ? 1 : options.thread_count);
  const int page_count = pool.size() > 1 ? count_pages(bytes, options.deadline) : 0;
  std::vector<std::vector<PdfPage>> ranges(
      std::clamp(page_count / kMinPagesPerProcess, 1, pool.size()));
  const auto count_pages_before = [&](std::size_t range) {
    return static_cast<int>(range * page_count / ranges.size());
  };
  std::atomic<std::size_t> text_bytes = 0;
  std::vector<PdfOutlineItem> outline;
  pool.for_each(ranges.size() + 1, [&](std::size_t range) {
    if (range == ranges.size()) return void(outline = read_outline(bytes, options.deadline));
    const int last_page = range + 1 < ranges.size() ? count_pages_before(range + 1) : 0;
    ranges[range] =
        read_pages(bytes, count_pages_before(range) + 1, last_page, options.deadline, text_bytes);
  });
  if (text_bytes == 0) fail("it holds no text, and may be a scan; run OCR on it first");
  reflow_pages(ranges | std::views::join | std::views::as_rvalue | std::ranges::to<std::vector>(),
               outline, output);
}

}  // namespace quoth
