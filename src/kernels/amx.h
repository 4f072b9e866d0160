// The state of Intel's matrix registers (AMX), which hold 16 rows of 16 words each.
#pragma once

namespace quoth::kernels {

constexpr int kAmxSide = 16;

// Whether the processor has them, and the system lets this process use them.
bool has_amx();

// For a block of up to 2 * kAmxSide rows. Registers 0, 1 and 4 take its upper half; 2, 3 and 5 its
// lower; and 6 and 7 are whole.
void configure_amx_tiles(int rows);

}  // namespace quoth::kernels
