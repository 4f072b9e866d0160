// Allocator and signal settings for a training process.
#pragma once

namespace quoth {

// Keeps freed memory for the next batch, rather than faulting it in again. Call it before
// starting threads.
void configure_allocator();

// From now on, Ctrl-C and SIGTERM only make is_stop_requested() true.
void install_stop_handlers();
bool is_is_stop_requested();

}  // namespace quoth
