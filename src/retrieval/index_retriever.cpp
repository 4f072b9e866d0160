#include "retrieval/index_retriever.h"

#include <algorithm>
#include <unordered_set>

#include "base/deadline.h"
#include "base/fail.h"
#include "retrieval/index_file.h"
#include "retrieval/index_search.h"
#include "retrieval/source_file.h"

namespace quoth {
namespace {

std::chrono::milliseconds get_lock_timeout(const Deadline& deadline) {
  using std::chrono::milliseconds;
  constexpr milliseconds kMaxTimeout = std::chrono::minutes(10);
  if (!deadline) return kMaxTimeout;
  return std::clamp(std::chrono::ceil<milliseconds>(*deadline - std::chrono::steady_clock::now()),
                    milliseconds(0), kMaxTimeout);
}

Candidate create_candidate(StoredPassage stored, std::int64_t id) {
  const auto passage = std::make_shared<const StoredPassage>(std::move(stored));
  return {.text = passage->text,
          .headings = {passage, &passage->headings},
          .document = {passage->text, passage->source, passage->landmarks},
          .document_index = static_cast<std::size_t>(id),
          .bytes_before = static_cast<std::size_t>(passage->bytes_before),
          .code_points_before = static_cast<std::size_t>(passage->code_points_before),
          .storage = passage};
}

}  // namespace

struct IndexRetriever::Connection {
  // Of the index's file. It changes when the file is replaced, which SQLite does not notice.
  std::string stamp;
  std::unique_ptr<Database> database;
  // SQLite's count of other connections' commits, when the members below were last valid.
  std::int64_t data_version = -1;
  std::optional<Sketches> sketches = std::nullopt;
  SourceVerifier verifier = {};

  Retrieval retrieve(std::string_view question, const RetrievalOptions& options) {
    if (!sketches) sketches = load_sketches(*database);
    Retrieval retrieval{{}, sketches->ids.size()};
    const bool is_ranked = options.needs_ranking(retrieval.total_passage_count);
    std::unordered_set<std::uint64_t> selected_hashes;
    for (const RankedPassage& ranked : rank_passages(*database, *sketches, question, options)) {
      if (retrieval.candidates.size() == options.max_count) break;
      if (selected_hashes.contains(ranked.text_hash)) continue;
      check_deadline(options.deadline);
      auto passage = verifier.fetch_verified_passage(*database, ranked.id, retrieval.warnings);
      if (!passage) continue;
      selected_hashes.insert(ranked.text_hash);
      retrieval.candidates.push_back(create_candidate(*std::move(passage), ranked.id));
      if (is_ranked) retrieval.candidates.back().scores = ranked.scores;
    }
    if (!is_ranked) std::ranges::sort(retrieval.candidates, {}, &Candidate::document_index);
    return retrieval;
  }
};

template <class Action>
auto IndexRetriever::run_transaction(const Deadline& deadline, const Action& action) const {
  using Value = std::invoke_result_t<Action, Connection&>;
  const std::scoped_lock lock(mutex_);
  // An exception destroys the connection, which ends its transaction.
  std::unique_ptr<Connection> connection = std::move(connection_);
  try {
    if (std::string stamp = read_stamp(path_); !connection || connection->stamp != stamp) {
      connection.reset();
      auto database = open_index_for_reading(path_, name_, get_lock_timeout(deadline));
      if (!database) return Value();
      database->execute("PRAGMA cache_size = -32000");
      register_search_functions(*database);
      connection = std::make_unique<Connection>(std::move(stamp), std::move(database));
    }
    Database& database = *connection->database;
    database.set_lock_timeout(get_lock_timeout(deadline));
    database.execute("BEGIN");
    if (const std::int64_t version = database.execute("PRAGMA data_version");
        std::exchange(connection->data_version, version) != version) {
      connection->sketches.reset();
      connection->verifier = {};
    }
    Value value = action(*connection);
    database.execute("COMMIT");
    connection_ = std::move(connection);
    return value;
  } catch (const Error&) {
    check_deadline(deadline);
    throw;
  }
}

IndexRetriever::IndexRetriever(std::string file) : name_(std::move(file)) {
  check_index_exists(name_, name_);
  path_ = std::filesystem::absolute(name_);
  std::ignore = count_passages();
}

IndexRetriever::~IndexRetriever() = default;

Retrieval IndexRetriever::retrieve(std::string_view question,
                                   const RetrievalOptions& options) const {
  if (options.max_count == 0) {
    fail<UsageError>(
        "an index cannot be read whole; give a number of passages, or the files themselves");
  }
  Retrieval retrieval = run_transaction(options.deadline, [&](Connection& connection) {
    return connection.retrieve(question, options);
  });
  if (retrieval.total_passage_count == 0) {
    retrieval.warnings.push_back(fmt::format(
        "the index {} is empty; add documents with `quoth index PATH... --index FILE`", name_));
  }
  return retrieval;
}

std::size_t IndexRetriever::count_passages() const {
  return run_transaction(std::nullopt, [](Connection& connection) {
    return connection.database->execute("SELECT passages FROM totals");
  });
}

Index::Index(const std::string& file) : retriever_(std::make_shared<IndexRetriever>(file)) {}

std::size_t Index::passages() const {
  return dynamic_cast<const IndexRetriever&>(*retriever_).count_passages();
}

}  // namespace quoth
