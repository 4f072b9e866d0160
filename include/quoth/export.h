// Marks what the shared library offers.
#pragma once

#define QUOTH_API __attribute__((visibility("default")))
