// Covers a product's output with blocks that fit the AMX registers. Shared by bf16 and int8, whose
// factors are both words: pairs of one, or quads of the other.
#if defined(QUOTH_KERNELS_AMX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUOTH_KERNELS_AMX_INL_H
#undef QUOTH_KERNELS_AMX_INL_H
#else
#define QUOTH_KERNELS_AMX_INL_H
#endif

#include <algorithm>
#include <type_traits>

#include "kernels/amx.h"
#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {

constexpr bool kMayHaveAmx = HWY_TARGET == HWY_AVX3_SPR && HWY_ARCH_X86_64;

HWY_INLINE bool uses_amx() { return kMayHaveAmx && has_amx(); }

// The product's finish<kVectors>(row, panel, sums) stores one row of a block. Rows of `left` are
// zero from their last word to a whole step, where the panels must be finite.
template <class Product, class Word>
class AmxBlocks {
 public:
  AmxBlocks(const Product& product, MatrixView<const Word> left)
      : product_(product), left_(left), steps_(ceil_div(left.columns, kAmxSide)) {}

  HWY_NOINLINE HWY_FLATTEN void run() {
    constexpr int kCacheBytes = 256 << 10;
    const int panels = product_.right.panels();
    const int groups = ceil_div(panels, std::max(kCacheBytes / (steps_ << 10), 2));
    const int group_panels = 2 * ceil_div(panels, 2 * groups);
    for (int first = 0; first < panels; first += group_panels) {
      const int end = std::min(panels, first + group_panels);
      next_group_ = product_.right.panel(end);
      lines_per_step_ = end < panels ? ceil_div(kSide, ceil_div(left_.rows, kSide)) : 0;
      for (int row = 0; row < left_.rows; row += kSide) {
        const int rows = std::min(kSide, left_.rows - row);
        configure_amx_tiles(rows);
        for (int panel = first; panel < end; panel += 2) {
          const Block block{row, row + rows, panel, panel + 1 < end};
          if (rows > kAmxSide) {
            block.wide ? sum<true, true>(block) : sum<true, false>(block);
          } else {
            block.wide ? sum<false, true>(block) : sum<false, false>(block);
          }
        }
      }
    }
    finish(kSide);
  }

 private:
  static constexpr int kSide = 2 * kAmxSide;
  static constexpr int kStepWords = kAmxSide * kPanelWidth;

  struct Block {
    int row = 0;
    int end_row = 0;
    int panel = 0;
    bool wide = false;
  };

  // The compilers' own intrinsics take no template arguments, and GCC's hide what they read.
  template <int kRegister>
  static HWY_INLINE void load(const Word* from, std::ptrdiff_t stride) {
    asm volatile("tileloadd (%0,%1,4), %%tmm%c2" ::"r"(from), "r"(stride), "i"(kRegister)
                 : "memory");
  }

  // For what is read once, and should not push the left factor out of L1.
  template <int kRegister>
  static HWY_INLINE void stream(const Word* from) {
    asm volatile("tileloaddt1 (%0,%1,4), %%tmm%c2" ::"r"(from), "r"(std::ptrdiff_t{kPanelWidth}),
                 "i"(kRegister)
                 : "memory");
  }

  template <int kSum>
  static HWY_INLINE void add_product(bool first) {
    if (first) asm volatile("tilezero %%tmm%c0" ::"i"(kSum));
    // NOLINTNEXTLINE(bugprone-branch-clone): it does not compare the instructions.
    if constexpr (std::is_same_v<Word, float>) {
      asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(kSum), "i"(4 + (kSum / 2)),
                   "i"(6 + (kSum % 2)));
    } else {
      asm volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(kSum), "i"(4 + (kSum / 2)),
                   "i"(6 + (kSum % 2)));
    }
  }

  template <int kSum>
  HWY_INLINE void store() {
    asm volatile(
        "tilestored %%tmm%c2, (%0,%1,4)" ::"r"(&sums_[kSum / 2 * kAmxSide][kSum % 2 * kAmxSide]),
        "r"(std::ptrdiff_t{kSide}), "i"(kSum)
        : "memory");
  }

  // The vector units finish the previous block while the matrix unit sums this one.
  template <bool kTall, bool kWide>
  HWY_INLINE void sum(const Block& block) {
    const Word* factors = left_.row(block.row);
    const Word* weights = product_.right.panel(block.panel);
    const std::ptrdiff_t panel_size = product_.right.panel(1) - product_.right.panel(0);
    const int share = ceil_div(kSide, steps_);
    for (int step = 0; step < steps_; ++step, factors += kAmxSide, weights += kStepWords) {
      load<4>(factors, left_.stride);
      stream<6>(weights);
      add_product<0>(step == 0);
      if constexpr (kWide) stream<7>(weights + panel_size);
      if constexpr (kWide) add_product<1>(step == 0);
      if constexpr (kTall) load<5>(factors + (kAmxSide * left_.stride), left_.stride);
      if constexpr (kTall) add_product<2>(step == 0);
      if constexpr (kTall && kWide) add_product<3>(step == 0);
      prefetch(block, step * share, share);
      finish(share);
    }
    store<0>();
    if constexpr (kWide) store<1>();
    if constexpr (kTall) store<2>();
    if constexpr (kTall && kWide) store<3>();
    summed_ = block;
  }

  // The products outrun the hardware's own prefetching, of weights and of the output alike.
  HWY_INLINE void prefetch(const Block& block, int first, int rows) {
    for (int line = 0; line < lines_per_step_; ++line, next_group_ += kPanelWidth)
      __builtin_prefetch(next_group_, 0, 2);
    if (left_.rows <= 2 * kSide) return;
    const int end = std::min(block.end_row, block.row + first + rows);
    for (int row = block.row + first; row < end; ++row) {
      const float* target = product_.out.row(row) + (block.panel * kPanelWidth);
      __builtin_prefetch(target, 1);
      __builtin_prefetch(target + kPanelWidth, 1);
    }
  }

  HWY_INLINE void finish(int rows) {
    const Product product = product_;
    const Block block = summed_;
    const int end = std::min(block.end_row, block.row + rows);
    for (int row = block.row; row < end; ++row) {
      if (block.wide) {
        product.template finish<2>(row, block.panel, sums_[row % kSide]);
      } else {
        product.template finish<1>(row, block.panel, sums_[row % kSide]);
      }
    }
    summed_.row = end;
  }

  alignas(64) Word sums_[kSide][kSide];
  const Product& product_;
  MatrixView<const Word> left_;
  int steps_;
  const Word* next_group_ = nullptr;
  int lines_per_step_ = 0;
  // The rows of sums_ that are not yet in the output.
  Block summed_;
};

template <class Product, class Word>
void run_amx_blocks(const Product& product, MatrixView<const Word> left) {
  if constexpr (kMayHaveAmx) AmxBlocks<Product, Word>(product, left).run();
}

}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
