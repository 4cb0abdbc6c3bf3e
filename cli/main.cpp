#include "cli/command_line.hpp"

int main(int count, char** words) { return tally::cli::run(count, words); }
