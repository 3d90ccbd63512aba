// The public interface alone, for other toolchains.

#include "interface.hpp"

int main() { spellings::check_all(); }
