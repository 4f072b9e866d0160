// Covers a product's output with tiles that fit the registers. Shared by fp32 and int8.
#if defined(QUOTH_KERNELS_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUOTH_KERNELS_TILES_INL_H
#undef QUOTH_KERNELS_TILES_INL_H
#else
#define QUOTH_KERNELS_TILES_INL_H
#endif

#include <algorithm>

#include "kernels/matmul.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {

constexpr int kPanelVectors = kPanelWidth / kLanes;
// A quarter of the registers is left for operands.
constexpr int kAccumulators = HWY_MAX(HWY_REGISTERS * 3 / 4, kPanelVectors);
constexpr int kMaxTileRows = HWY_MIN(6, kAccumulators / kPanelVectors);

// The part of a tile that lies inside the matrix.
HWY_NOINLINE inline void store_edge(ConstMatrix tile, Matrix out, ConstMatrix addend, int row,
                                    int column) {
  for (int r = 0; r < tile.rows; ++r) {
    for_each_vector(tile.columns, [&](auto d, int at) HWY_ATTR {
      auto sum = hn::LoadU(d, tile.row(r) + at);
      if (addend.data != nullptr)
        sum = hn::Add(sum, hn::LoadU(d, addend.row(row + r) + column + at));
      hn::StoreU(sum, d, out.row(row + r) + column + at);
    });
  }
}

// Stores value(row, vector) + addend over one tile. Fusing that addition would round a column
// differently from when its tile crosses the edge, which depends on the batch.
template <int kRows, int kVectors, class Value>
HWY_INLINE void store_tile(const Matrix out, const ConstMatrix addend, int row, int column,
                           const Value& value) {
  const Floats d;
  if (HWY_LIKELY(column + (kVectors * kLanes) <= out.columns)) {
    // Reading zeros costs less than asking, for each vector, whether there is an addend.
    HWY_ALIGN static constexpr float kZeros[kVectors * kLanes] = {};
    const float* source = addend.data != nullptr ? addend.row(row) + column : kZeros;
    const std::ptrdiff_t source_stride = addend.data != nullptr ? addend.stride : 0;
    float* target = out.row(row) + column;
    unrolled<kRows>([&](int r) HWY_ATTR {
      unrolled<kVectors>([&](int v) HWY_ATTR {
        const int at = v * kLanes;
        hn::StoreU(hn::Add(value(r, v), hn::LoadU(d, source + at)), d, target + at);
      });
      source += source_stride;
      target += out.stride;
    });
    return;
  }
  HWY_ALIGN float tile[kRows * kVectors * kLanes];
  unrolled<kRows * kVectors>([&](int i) HWY_ATTR {
    hn::Store(value(i / kVectors, i % kVectors), d, &tile[std::ptrdiff_t{i} * kLanes]);
  });
  store_edge({tile, kRows, out.columns - column, std::ptrdiff_t{kVectors} * kLanes}, out, addend,
             row, column);
}

struct PanelRange {
  int first;
  int count;
  bool backwards = false;
};

template <class Product>
constexpr int count_tile_panels(int rows) {
  return std::clamp(Product::kSums / (rows * kPanelVectors), 1, 4);
}

template <int kRows, int kPanels, class Product>
HWY_INLINE void run_tile(const Product& product, int row, int panel, int panels) {
  if constexpr (kPanels > 1) {
    if (panels < kPanels) return run_tile<kRows, kPanels - 1>(product, row, panel, panels);
  }
  product.template tile<kRows, kPanels * kPanelVectors>(row, panel);
}

// Few rows get wide tiles, to keep enough independent sums in flight. For the same reason the
// tiles share the panels evenly, and leave no narrow one at the end.
template <int kRows, class Product>
void run_tile_row(const Product& product, int row, int rows, PanelRange panels) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return run_tile_row<kRows - 1>(product, row, rows, panels);
  }
  constexpr int kPanels = count_tile_panels<Product>(kRows);
  const int tiles = ceil_div(panels.count, kPanels);
  const int width = ceil_div(panels.count, tiles);
  const int wide_tiles = panels.count - (tiles * (width - 1));
  for (int i = 0; i < tiles; ++i) {
    const int tile = panels.backwards ? tiles - 1 - i : i;
    const int first = panels.first + (tile * (width - 1)) + std::min(tile, wide_tiles);
    run_tile<kRows, kPanels>(product, row, first, tile < wide_tiles ? width : width - 1);
  }
}

// `panel_bytes` sizes the groups of panels that stay in the L2 cache while all rows pass.
template <class Product>
void run_tiles(const Product& product, int rows, int panels, int panel_bytes, bool backwards) {
  constexpr int kCacheBytes = 224 << 10;
  const int groups = ceil_div(panels, std::max(kCacheBytes / panel_bytes, 4));
  constexpr int kWidth = count_tile_panels<Product>(kMaxTileRows);
  const int group_panels = ceil_div(ceil_div(panels, groups), kWidth) * kWidth;
  for (int first = 0; first < panels; first += group_panels) {
    const PanelRange range{first, std::min(group_panels, panels - first), backwards};
    for (int row = 0; row < rows;) {
      // A tile of one or two rows is wasteful, so the last two share their rows evenly.
      const int left = rows - row;
      const int count =
          left < 2 * kMaxTileRows && left > kMaxTileRows ? left / 2 : std::min(left, kMaxTileRows);
      run_tile_row<kMaxTileRows>(product, row, count, range);
      row += count;
    }
  }
}

}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
