// asker QUESTION PATH...
#include <quoth/reader.h>

#include <iostream>

int main(int count, char** arguments) {
  if (count < 3) return 2;
  try {
    const quoth::Reader reader;
    const std::vector<std::string> paths(arguments + 2, arguments + count);
    const quoth::DocumentFiles files = quoth::read_documents(paths);
    const quoth::Result result = reader.ask(arguments[1], files.views());
    std::cout << (result.abstained ? "No answer." : result.answer) << '\n';
  } catch (const quoth::Error& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
