// Loads plug-ins on demand, so that answering never pays for LibTorch or for the network.
#pragma once

#define QUOTH_PLUGIN_ENTRY extern "C" __attribute__((visibility("default")))

namespace quoth {

enum class Plugin : bool { torch, hub };

void* load_plugin_symbol(Plugin plugin, const char* name);

template <class Function>
Function& load_plugin_function(Plugin plugin, const char* name) {
  return *reinterpret_cast<Function*>(load_plugin_symbol(plugin, name));
}

}  // namespace quoth
