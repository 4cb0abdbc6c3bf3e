#include "storage/dump/export.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "base/os/subprocess.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage::dump {
namespace {

/// MySQL's program, and that of MariaDB 10.3, has only the second name.
std::string find_dumper() {
    for (const char* name : {"mariadb-dump", "mysqldump"}) {
        if (const Text path = os::find_in_path(name)) return *path;
    }
    throw std::runtime_error(
        "neither mariadb-dump nor mysqldump is in PATH; install mariadb-client, or MySQL's client");
}

/// In MySQL's words.
std::string_view ssl_mode(Tls tls) {
    return tls == Tls::verified ? "VERIFY_IDENTITY" : tls == Tls::required ? "REQUIRED" : "PREFERRED";
}

/// An option file that makes the same choices as Connection. A program skips the loose options that it does not know.
std::string option_file(const Login& login) {
    std::string text = "[client]\ndefault-character-set=utf8mb4\nmax-allowed-packet=1G\n";
    const auto add = [&](std::string_view name, std::string_view value) {
        if (value.empty()) return;
        text.append(name).append("=\"");
        for (const char letter : value) {
            if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
            text += letter == '\n' ? 'n' : letter;
        }
        text += "\"\n";
    };
    login.host.starts_with("unix:") ? add("socket", login.host.substr(5)) : add("host", login.host);
    add("port", std::to_string(login.port));
    add("user", login.user);
    add("password", login.password ? login.password() : "");
    add("ssl-ca", login.ssl_ca);
    add("ssl-capath", login.ssl_capath);
    add("ssl-cert", login.ssl_cert);
    add("ssl-key", login.ssl_key);
    add("ssl-cipher", login.ssl_cipher);
    add("loose-ssl-verify-server-cert", login.tls == Tls::verified ? "1" : "0");
    add("loose-ssl", login.tls == Tls::if_demanded ? "" : "1");
    add("loose-ssl-mode", ssl_mode(login.tls));
    add("loose-get-server-public-key", "1");
    // With GTIDs or column statistics, MySQL's dump would need rights over the whole server.
    return text + "[mysqldump]\nloose-set-gtid-purged=OFF\nloose-column-statistics=0\n";
}

os::Command dump_command(const Login& login, const std::vector<std::string>& options) {
    os::Command command{{find_dumper(), fmt::format("--defaults-file={}", os::Child::secret_path)}, {}, {}};
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    command.arguments.insert(command.arguments.end(), {"--", login.database});
    return command;
}

/// A dump stops at a view whose tables are gone, or whose definition the login may not see. A view holds no data,
/// so a backup without it is better than none.
std::vector<std::string> views_that_cannot_be_dumped(const Login& login) {
    Connection db(login);
    std::vector<std::string> views;
    for (const CatalogEntry& entry : list_tables(db)) {
        if (!entry.is_view) continue;
        try {
            db.query(Sql("show create view ?", Identifier(entry.name)));
            db.query(Sql("show columns from ?", Identifier(entry.name)));
        } catch (const DbError& error) {
            if (error.fault() == Fault::unreachable) throw;
            log::warning("the backup leaves out the view {}: {}", entry.name, error.what());
            views.push_back(entry.name);
        }
    }
    return views;
}

}  // namespace

Login settle_host(const Login& login) {
    Login server = login;
    server.database.clear();
    Login settled = Connection(server).login();
    settled.database = login.database;
    return settled;
}

Contents export_database(const Login& login, const std::function<void(std::string_view)>& write) {
    // Tablespaces and table locks would need further rights to dump or to restore. Heartbeats and backlogs are left
    // out because they no longer hold by the time of a restore.
    std::vector<std::string> options{"--single-transaction", "--hex-blob", "--no-tablespaces", "--skip-add-locks",
                                     "--skip-disable-keys"};
    std::vector<std::string> left_out = views_that_cannot_be_dumped(login);
    left_out.insert(left_out.end(), {"tallydbd_backlogs", "tallydbd_daemons"});
    for (const std::string& name : left_out)
        options.push_back(fmt::format("--ignore-table={}.{}", login.database, name));
    os::Child dumper(dump_command(login, options), option_file(login));
    const Source copied = [&] {
        const std::string_view bytes = dumper.read();
        write(bytes);
        return bytes;
    };
    Census census;
    for_each_part(copied, [&](std::string_view part) { census.take(part); });
    dumper.finish();
    return census.result();
}

}  // namespace tally::storage::dump
