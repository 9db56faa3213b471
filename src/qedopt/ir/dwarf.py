"""The keywords that stand for numbers in debug info: those of the DWARF standard, and LLVM's own."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir.names import is_digit

_REGISTERS: Final = " ".join([f"{name}{number}" for name in ("lit", "reg", "breg") for number in range(32)])
# Each keyword has the number after that of the one before it, unless a hexadecimal number stands between them.
_KEYWORDS: Final = {
    "DW_TAG_": (
        "null array_type class_type entry_point enumeration_type formal_parameter 8 imported_declaration 0a label "
        "lexical_block 0d member 0f pointer_type reference_type compile_unit string_type structure_type "
        "15 subroutine_type typedef union_type unspecified_parameters variant common_block common_inclusion "
        "inheritance inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt "
        "access_declaration base_type catch_block const_type constant enumerator file_type friend namelist "
        "namelist_item packed_type subprogram template_type_parameter template_value_parameter thrown_type try_block "
        "variant_part variable volatile_type dwarf_procedure restrict_type interface_type namespace imported_module "
        "unspecified_type partial_unit imported_unit 3f condition shared_type type_unit rvalue_reference_type "
        "template_alias coarray_type generic_subrange dynamic_type atomic_type call_site call_site_parameter "
        "skeleton_unit immutable_type 4081 MIPS_loop 4101 format_label function_template class_template GNU_BINCL "
        "GNU_EINCL GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site "
        "GNU_call_site_parameter 4200 APPLE_property SUN_function_template SUN_class_template SUN_struct_template "
        "SUN_union_template SUN_indirect_inheritance SUN_codeflags SUN_memop_info SUN_omp_child_func "
        "SUN_rtti_descriptor SUN_dtor_info SUN_dtor SUN_f90_interface SUN_fortran_vax_structure 42ff SUN_hi "
        "LLVM_ptrauth_type 5101 ALTIUM_circ_type ALTIUM_mwa_circ_type ALTIUM_rev_carry_type 5111 ALTIUM_rom "
        "6000 LLVM_annotation 8004 GHS_namespace GHS_using_namespace GHS_using_declaration GHS_template_templ_param "
        "8765 UPC_shared_type UPC_strict_type UPC_relaxed 0a000 PGI_kanji_type 0a020 PGI_interface_block "
        "0b000 BORLAND_property BORLAND_Delphi_string BORLAND_Delphi_dynamic_array BORLAND_Delphi_set "
        "BORLAND_Delphi_variant"
    ),
    "DW_ATE_": (
        "1 address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float "
        "packed_decimal numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII "
        "81 HP_complex_float HP_float128 HP_complex_float128 HP_floathpintel HP_imaginary_float90 HP_imaginary_float128"
    ),
    "DW_LANG_": (
        "1 C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI "
        "ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 "
        "Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal "
        "2a C_plus_plus_17 C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL "
        "OpenCL_CPP CPP_for_OpenCL SYCL 3d Metal 40 Ruby Move Hylo 8001 Mips_Assembler 8e57 GOOGLE_RenderScript "
        "0b000 BORLAND_Delphi"
    ),
    "DW_LNAME_": (
        "1 Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin Modula2 Modula3 ObjC "
        "ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust Swift UPC Zig Assembly C_sharp Mojo GLSL "
        "GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Ruby Move Hylo 2c Metal"
    ),
    "DW_CC_": (
        "1 normal program nocall pass_by_reference pass_by_value 40 GNU_renesas_sh GNU_borland_fastcall_i386 "
        "0b0 BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall "
        "BORLAND_fastcall 0c0 LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc "
        "LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall "
        "LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall 0ff GDB_IBM_OpenCL"
    ),
    "DW_OP_": (
        "3 addr 6 deref 8 const1u const1s const2u const2s const4u const4s const8u const8s constu consts dup drop over "
        "pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le "
        f"lt ne skip {_REGISTERS} regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4 "
        "call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value implicit_pointer addrx constx "
        "entry_value const_type regval_type deref_type xderef_type convert reinterpret 1000 LLVM_fragment "
        "LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg LLVM_extract_bits_sext "
        "LLVM_extract_bits_zext"
    ),
    "DW_VIRTUALITY_": "none virtual pure_virtual",
    "DW_MACINFO_": "1 define undef start_file end_file 0ff vendor_ext",
    "DW_APPLE_ENUM_KIND_": "Closed Open",
    "CSK_": "1 MD5 SHA1 SHA256",
    "emission": "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly",
    "table": "Default GNU None Apple",
    "scale": "Binary Decimal Rational",
}
# The same for sets of flags, but a keyword that follows another has the next bit.
_FLAGS: Final = {
    "DIFlag": (
        "3 Public 1 Private Protected 30000 VirtualInheritance 10000 SingleInheritance MultipleInheritance "
        "24 IndirectVirtualBase 4 FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped "
        "ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols "
        "40000 IntroducedVirtual BitField NoReturn 400000 TypePassByValue TypePassByReference EnumClass Thunk "
        "NonTrivial BigEndian LittleEndian AllCallsDescribed NameIsSimplified 0 Zero"
    ),
    "DISPFlag": (
        "1 Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted "
        "800 ObjCDirect 0 Zero"
    ),
}


@final
class Vocabulary:
    """The keywords of one field."""

    def __init__(self, family: str) -> None:
        self.is_flags = family in _FLAGS
        self.numbers: dict[str, int] = {}
        self._names: dict[int, str] = {}
        prefix = "" if family.islower() else family
        number = 0
        for word in (_FLAGS if self.is_flags else _KEYWORDS)[family].split():
            if is_digit(ord(word[0])):
                number = int(word, 16)
            else:
                self.numbers[prefix + word] = number
                self._names[number] = prefix + word
                number = number << 1 if self.is_flags else number + 1
        if self.is_flags:
            self._names[0] = "0"

    def text(self, number: int) -> str:
        """A keyword, or several joined by `|`. What has no keyword stays a number."""
        found = self._names.get(number)
        if found is not None:
            return found
        if not self.is_flags:
            return str(number)
        words: list[str] = []
        rest = number
        for name, bits in self.numbers.items():
            if bits and rest & bits == bits:
                words.append(name)
                rest &= ~bits
        return self._names.setdefault(number, " | ".join([*words, str(rest)] if rest else words))


_VOCABULARIES: Final[dict[str, Vocabulary]] = {}


def vocabulary(family: str) -> Vocabulary:
    if family not in _VOCABULARIES:
        _VOCABULARIES[family] = Vocabulary(family)
    return _VOCABULARIES[family]


# The operations that a DIExpression may have, by the number of arguments that follow each.
_OPERATIONS: Final = [
    "deref xderef plus minus mul div mod or and xor not neg abs shl shr shra eq ne gt ge lt le dup over swap rot "
    "lit0 stack_value push_object_address LLVM_implicit_pointer",
    "constu consts plus_uconst deref_size regx LLVM_tag_offset LLVM_entry_value LLVM_arg",
    "bregx LLVM_fragment LLVM_convert LLVM_extract_bits_sext LLVM_extract_bits_zext",
]
_ARGUMENT_COUNTS: Final = {"DW_OP_" + name: count for count, names in enumerate(_OPERATIONS) for name in names.split()}


def argument_count(operation: str) -> int:
    """Or -1 for an operation that a DIExpression may not have."""
    found = _ARGUMENT_COUNTS.get(operation)
    if found is not None:
        return found
    return 0 if operation.startswith("DW_OP_reg") else 1 if operation.startswith("DW_OP_breg") else -1
