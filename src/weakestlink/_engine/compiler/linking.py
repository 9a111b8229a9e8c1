"""From LLVM's code for each function to machine code for a whole kernel."""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary


class Part(JITCodeLibrary):  # type: ignore[misc]
    """A function's code as it was written down, with a list of the code that it calls.

    Numba would optimise each function and make its machine code, then do both again in every
    caller above it.
    """

    def finalize(self) -> None:
        self._finalized = True

    def machine_code(self, entry: str) -> bytes:
        """An object file, optimised as one program in which only `entry` is public."""
        self._codegen._check_llvm_bugs()
        module = self._whole(Linkage.internal)
        public = module.get_function(entry)
        public.linkage = Linkage.external
        if entry.startswith("_ZN7cpython"):  # it only unpacks Python's arguments
            public.add_function_attribute("noinline")
            public.add_function_attribute("optnone")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(module, builder)
        return bytes(self._codegen._tm.emit_object(module))

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        """For a caller that numba compiles in its own way."""
        return self._whole(Linkage.linkonce_odr)

    def _whole(self, linkage: Any) -> Any:
        """One module with this function and all that it reaches."""
        module, parts, others = self._final_module.clone(), [self], []
        for part in parts:
            for library in part._linking_libraries:
                if not isinstance(library, Part):
                    others.append(library)
                elif library not in parts:
                    parts.append(library)
                    module.link_in(library._final_module, preserve=True)
        for library in dict.fromkeys(others):  # last, since only what is called is taken from them
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage != Linkage.internal:
                function.linkage = linkage
        return module
