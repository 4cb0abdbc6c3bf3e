#include "storage/reports/gpus.hpp"
#include "tests/support/catch.hpp"

TEST_CASE("GPU types are read from a command line") {
    using Types = std::vector<std::string>;
    const auto [line, types] = GENERATE(table<std::string, Types>({
        {"sbatch --gres=gpu:a100:2,shard:1,gres/gpu:h100 x.sh", {"a100", "h100"}},
        {"srun --gres gpu:2 x", {""}},
        {"srun -G a100:1 --gpus-per-node=1g.10gb:2 x", {"a100", "1g.10gb"}},
        {"srun --gpus=4 x", {""}},
        {"sbatch -J gpu:a100 --gres=gpumem:4 x.sh", {}},
    }));
    CHECK(tally::storage::reports::gpu_types_asked(line) == types);
}
