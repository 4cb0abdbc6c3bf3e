#include "storage/schema/script.hpp"

#include <algorithm>
#include <utility>

namespace tally::storage::schema {

void run_script(Connection& db, Literal script, const ClusterName* cluster) {
    Sql statement;
    for (std::size_t at = 0; at < script.text().size();) {
        const std::string_view rest = script.text().substr(at);
        const std::size_t line_end = std::min(rest.find('\n'), rest.size() - 1) + 1;
        const std::size_t name = rest.substr(0, line_end).find('{');
        if (rest.starts_with("--")) {
            at += line_end;
        } else if (name != std::string_view::npos) {
            const std::size_t name_end = rest.find('}');
            statement.append(script.part(at, name))
                .append("?", cluster->object(rest.substr(name + 1, name_end - name - 1)));
            at += name_end + 1;
        } else {
            statement.append(script.part(at, line_end));
            at += line_end;
            if (statement.text().ends_with(";\n")) db.execute(std::exchange(statement, {}));
        }
    }
}

}  // namespace tally::storage::schema
