#include "cli/commands/backup/import.hpp"

#include "cli/commands/backup/dump_file.hpp"
#include "storage/dump/import.hpp"
#include "storage/server/catalog.hpp"

namespace tally::cli {

void with_rights_on(storage::Login login, const std::function<void()>& work) {
    try {
        work();
    } catch (const storage::DbError& error) {
        if (error.fault() != storage::Fault::denied) throw;
        std::string pattern;  // In GRANT, these two stand for any characters.
        const storage::Identifier name(std::exchange(login.database, {}));
        for (const char letter : name.quoted())
            pattern += letter == '_' || letter == '%' ? std::string{'\\', letter} : std::string{letter};
        storage::Connection server(login);
        throw std::runtime_error(fmt::format("{}. As the database's administrator, run: GRANT ALL ON {}.* TO {}",
                                             error.what(), pattern, storage::describe_server(server).account));
    }
}

std::vector<std::string> import_and_compare(const Generation& generation, const storage::Login& login,
                                            storage::dump::Target& target) {
    const auto open = [&]() -> storage::dump::Source {
        return
            [file = std::make_shared<DumpFile>(generation.dump_path(), DumpFile::Use::read)] { return file->read(); };
    };
    open();  // A file that cannot be opened must not cost the target its tables.
    target.clear();
    try {
        storage::dump::import_database(login, open);
    } catch (const std::runtime_error& error) {
        return {error.what()};
    }
    return target.differences_from(generation.contents);
}

}  // namespace tally::cli
