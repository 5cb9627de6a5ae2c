/* LLVM's demangler, for C. */
#include <cstring>
#include <llvm/Demangle/Demangle.h>
#include <new>

extern "C" char *llvm_demangle(const char *symbol)
try {
    std::string name;

    return llvm::nonMicrosoftDemangle(symbol, name) ? strdup(name.c_str()) : nullptr;
} catch (const std::bad_alloc &) {
    return nullptr;
}
