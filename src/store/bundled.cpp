#include "store/bundled.h"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <link.h>

#include <set>

#include "base/fail.h"

namespace quoth {

std::filesystem::path get_bundled_directory() {
  static const std::filesystem::path kDirectory = [] {
    // The file that holds this code: the program, or the library.
    Dl_info info{};
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&get_bundled_directory), &info,
            reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const auto here =
        std::filesystem::canonical(*object->l_name != 0 ? object->l_name : "/proc/self/exe")
            .parent_path();
    // A build keeps a link beside its programs.
    const bool built = std::filesystem::exists(here / "bundled");
    return std::filesystem::weakly_canonical(built ? here / "bundled"
                                                   : here / ".." / "share" / "quoth");
  }();
  return kDirectory;
}

std::filesystem::path find_settings(const std::string& name, const std::filesystem::path& directory,
                                    std::string_view kind) {
  if (name.find_first_of("./") != std::string::npos) return name;
  std::set<std::string> known;
  for (const auto& entry :
       std::filesystem::directory_iterator(get_bundled_directory() / directory)) {
    if (entry.path().extension() != ".json") continue;
    if (entry.path().stem() == name) return entry.path();
    known.insert(entry.path().stem().string());
  }
  fail<UsageError>("there is no {} called \"{}\"; choose {}, or give a .json file", kind, name,
                   fmt::join(known, ", "));
}

}  // namespace quoth
