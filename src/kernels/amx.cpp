#include "kernels/amx.h"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace quoth::kernels {
namespace {

struct alignas(64) AmxShapes {
  std::uint8_t palette = 1;
  std::array<std::uint8_t, 15> reserved{};
  std::array<std::uint16_t, 16> row_bytes{};
  std::array<std::uint8_t, 16> rows{};
};

bool ask_for_amx() {
  constexpr unsigned kBf16TilesAndInt8 = (1U << 22) | (1U << 24) | (1U << 25);
  std::array<unsigned, 4> words{};
  __get_cpuid_count(7, 0, &words.at(0), &words.at(1), &words.at(2), &words.at(3));
  // ARCH_REQ_XCOMP_PERM and XFEATURE_XTILEDATA, which headers before Linux 5.16 lack.
  return (words[3] & kBf16TilesAndInt8) == kBf16TilesAndInt8 &&
         syscall(SYS_arch_prctl, 0x1023, 18) == 0;
}

}  // namespace

bool has_amx() {
  static const bool granted = ask_for_amx();
  return granted;
}

void configure_amx_tiles(int rows) {
  static constexpr auto kShapes = [] {
    std::array<AmxShapes, (2 * kAmxSide) + 1> all;
    for (int total = 1; total <= 2 * kAmxSide; ++total) {
      const int upper = std::min(total, kAmxSide);
      const int lower = total - upper;
      for (int i = 0;
           const int count : {upper, upper, lower, lower, upper, lower, kAmxSide, kAmxSide}) {
        all[total].rows[i] = count;
        all[total].row_bytes[i++] = count == 0 ? 0 : 4 * kAmxSide;
      }
    }
    return all;
  }();
  // Setting them is slow, and another library may have done so since the last call.
  const AmxShapes& wanted = kShapes[rows];
  AmxShapes current;
  asm volatile("sttilecfg %0" : "=m"(current));
  if (current.rows != wanted.rows || current.row_bytes != wanted.row_bytes)
    asm volatile("ldtilecfg %0" : : "m"(wanted));
}

}  // namespace quoth::kernels
#else
namespace quoth::kernels {

bool has_amx() { return false; }
void configure_amx_tiles(int /*rows*/) {}

}  // namespace quoth::kernels
#endif
