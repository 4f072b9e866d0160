#include "datasets/example.h"

#include "support.h"

namespace quoth {
namespace {

TEST(Offsets, AcceptSpreadsheetFormats) {
  for (const char* text : {"170", " 170 ", "170.0", "170,00", "1.7E+02"})
    EXPECT_EQ(parse_offset(text), 170) << text;
  EXPECT_EQ(parse_offset(" "), std::nullopt);
}

TEST(Offsets, RejectAmbiguousOrNonIntegerValues) {
  for (const char* text : {"1.000", "1,000", "17.5", "NaN", "inf", "1e99", "n/a", "17 or so"}) {
    EXPECT_THROW(parse_offset(text), Error) << text;
  }
}

}  // namespace
}  // namespace quoth
