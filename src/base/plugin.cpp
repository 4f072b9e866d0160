#include "base/plugin.h"

#include <dlfcn.h>

#include "base/fail.h"

namespace quoth {

void* load_plugin_symbol(Plugin plugin, const char* name) {
  const bool torch = plugin == Plugin::torch;
  // Found beside the program, through its run path. It is never unloaded.
  void* library = dlopen(
      torch ? "libquoth_torch" QUOTH_MODULE_SUFFIX : "libquoth_hub" QUOTH_MODULE_SUFFIX, RTLD_LAZY);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    fail("this needs the {} plug-in ({}); run it through ./quoth, or build with -DQUOTH_{}=ON",
         torch ? "LibTorch" : "hub", dlerror(), torch ? "TRAINING" : "HUB");
  }
  return symbol;
}

}  // namespace quoth
