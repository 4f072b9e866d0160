// Views of row-major matrices, and aligned memory to put behind them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace quoth::kernels {

template <class T>
struct MatrixView {
  T* data = nullptr;
  int rows = 0;
  int columns = 0;
  // Elements from one row to the next. 0 repeats one row, as a bias does.
  std::ptrdiff_t stride = 0;

  [[nodiscard]] T* row(std::ptrdiff_t index) const { return data + (index * stride); }
  [[nodiscard]] MatrixView slice_rows(int first, int count) const {
    return {row(first), count, columns, stride};
  }
  [[nodiscard]] MatrixView slice_columns(int first, int count) const {
    return {data + first, rows, count, stride};
  }
  [[nodiscard]] MatrixView reverse_rows() const { return {row(rows - 1), rows, columns, -stride}; }
  // NOLINTNEXTLINE(google-explicit-constructor): converts as a pointer does.
  operator MatrixView<const T>() const { return {data, rows, columns, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

template <class T>
MatrixView<T> dense(T* data, int rows, int columns) {
  return {data, rows, columns, columns};
}

inline ConstMatrix broadcast_row(const float* row, int rows, int columns) {
  return {row, rows, columns, 0};
}

// Sequences laid end to end: sequence i holds rows offsets[i] to offsets[i + 1].
struct Sequences {
  std::span<const std::int32_t> offsets;

  [[nodiscard]] int count() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int length(int index) const { return offsets[index + 1] - offsets[index]; }
  template <class T>
  [[nodiscard]] MatrixView<T> of(MatrixView<T> rows, int index) const {
    return rows.slice_rows(offsets[index], length(index));
  }
};

// Grows when asked for more, and then forgets its contents.
template <class T>
class Buffer {
 public:
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      data_.reset(static_cast<T*>(::operator new(count * sizeof(T), kCacheLine)));
      capacity_ = count;
    }
    return data_.get();
  }
  MatrixView<T> matrix(int rows, int columns) {
    return dense(reserve(static_cast<std::size_t>(rows) * columns), rows, columns);
  }
  [[nodiscard]] const T* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t kCacheLine{64};
  struct Release {
    void operator()(T* data) const { ::operator delete(data, kCacheLine); }
  };
  std::unique_ptr<T, Release> data_;
  std::size_t capacity_ = 0;
};

}  // namespace quoth::kernels
