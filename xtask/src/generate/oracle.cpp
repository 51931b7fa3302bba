// Answers questions that only LLVM's C++ API can: one a line on standard input, with tabs between
// the fields, and one line on standard output for each. The first field names a function below.

#include <dlfcn.h>

#include <iostream>
#include <map>

#include "llvm-c/Core.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

using namespace llvm;
using Fields = ArrayRef<StringRef>;

static raw_ostream &out = outs();

// -> MAJOR.MINOR
static void version(Fields) {
  unsigned major, minor;
  LLVMGetVersion(&major, &minor, nullptr);
  out << major << '.' << minor;
}

// BACKEND -> whether this libLLVM has it. It must be loaded before any question about it.
static void load(Fields fields) {
  bool found = true;
  for (const char *part : {"TargetInfo", "TargetMC"}) {
    std::string name = ("LLVMInitialize" + fields[0] + part).str();
    if (void *initialize = dlsym(RTLD_DEFAULT, name.c_str()))
      reinterpret_cast<void (*)()>(initialize)();
    else
      found = false;
  }
  out << (found ? "yes" : "no");
}

template <typename Kind> static void list(Kind last, StringRef (*name)(Kind)) {
  for (int kind = 1; kind <= last; ++kind)
    out << (kind > 1 ? " " : "") << name(Kind(kind));
}

// -> the known architectures, vendors, systems and environments, a field each
static void words(Fields) {
  list(Triple::LastArchType, Triple::getArchTypeName);
  out << '\t', list(Triple::LastVendorType, Triple::getVendorTypeName);
  out << '\t', list(Triple::LastOSType, Triple::getOSTypeName);
  out << '\t', list(Triple::LastEnvironmentType, Triple::getEnvironmentTypeName);
}

// TRIPLE -> its normal form, then its parts and properties
static void triple(Fields fields) {
  Triple t(fields[0]);
  VersionTuple v = t.getOSVersion();
  out << t.normalize() << '\t' << Triple::getArchTypeName(t.getArch()) << ' '
      << Triple::getVendorTypeName(t.getVendor()) << ' ' << Triple::getOSTypeName(t.getOS()) << ' '
      << Triple::getEnvironmentTypeName(t.getEnvironment()) << ' '
      << Triple::getObjectFormatTypeName(t.getObjectFormat()) << ' ' << t.getArchPointerBitWidth()
      << (t.isLittleEndian() ? " le " : " be ") << Triple::getArchTypePrefix(t.getArch()) << ' '
      << v.getMajor() << '.' << v.getMinor().value_or(0) << '.' << v.getSubminor().value_or(0);
  uint32_t bits = 0;
  for (bool holds :
       {t.isX86(), t.isAArch64(), t.isARM(), t.isThumb(), t.isRISCV(), t.isWasm(), t.isMIPS(),
        t.isPPC(), t.isLoongArch(), t.isSPARC(), t.isSystemZ(), t.isBPF(), t.isNVPTX(),
        t.isAMDGPU(), t.isSPIRV(), t.isGPU(), t.isOSLinux(), t.isOSWindows(), t.isOSDarwin(),
        t.isMacOSX(), t.isiOS(), t.isOSWASI(), t.isAndroid(), t.isMusl(),
        t.isWindowsMSVCEnvironment(), t.isWindowsGNUEnvironment()})
    bits = bits << 1 | holds;
  out << ' ' << utohexstr(bits, true) << '\t' << int(t.getSubArch());
}

static std::unique_ptr<MCSubtargetInfo> subtargetOf(StringRef name, StringRef cpu, StringRef flags) {
  std::string error;
  Triple triple(name);
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  MCSubtargetInfo *info = target ? target->createMCSubtargetInfo(triple, cpu, flags) : nullptr;
  if (!info)
    reportFatalUsageError("no subtarget for " + name + " " + cpu + ": " + error);
  return std::unique_ptr<MCSubtargetInfo>(info);
}

// TRIPLE -> its back end's table, as crates/wyvir-target reads it, with \x1e between the rows
static void table(Fields fields) {
  auto info = subtargetOf(fields[0], "", "");
  auto features = info->getAllProcessorFeatures();
  auto names = [&](const FeatureBitset &bits) {
    ListSeparator space(" ");
    for (auto &feature : features)
      if (bits.test(feature.Value))
        out << space << feature.Key;
  };
  for (auto &feature : features) {
    out << feature.Key << '\t', names(feature.Implies.getAsBitset());
    out << '\t' << StringRef(feature.Desc).trim() << '\x1e';
  }
  std::map<StringRef, SubtargetSubTypeKV> cpus;
  for (auto &cpu : info->getAllProcessorDescriptions())
    cpus.emplace(cpu.Key, cpu);
  if (Triple(fields[0]).isAArch64()) {
    SmallVector<StringRef> spellings;
    AArch64::fillValidCPUArchList(spellings);
    for (StringRef spelling : spellings)
      cpus.emplace(spelling, cpus.at(AArch64::resolveCPUAlias(spelling)));
  }
  for (auto &[name, cpu] : cpus)
    out << '\x1e' << name << '\t', names(cpu.Implies.getAsBitset() | cpu.TuneImplies.getAsBitset());
}

// TRIPLE CPU FEATURES -> the features that are on: four to a hexadecimal digit, in table order
static void subtarget(Fields fields) {
  auto info = subtargetOf(fields[0], fields[1], fields[2]);
  for (auto rest = info->getAllProcessorFeatures(); !rest.empty();) {
    auto group = rest.take_front(4);
    unsigned digit = 0;
    for (auto &feature : group)
      digit = digit << 1 | info->hasFeature(feature.Value);
    out << hexdigit(digit, true);
    rest = rest.drop_front(group.size());
  }
}

// TRIPLE -> its data layout
static void layoutOf(Fields fields) { out << Triple(fields[0]).computeDataLayout(); }

// TRIPLE LAYOUT -> the layout as today's LLVM spells it
static void upgrade(Fields fields) { out << UpgradeDataLayoutString(fields[1], fields[0]); }

// LAYOUT -> "malformed", or its properties
static void layout(Fields fields) {
  Expected<DataLayout> layout = DataLayout::parse(fields[0]);
  if (!layout) {
    consumeError(layout.takeError());
    out << "malformed";
    return;
  }
  auto bytes = [](MaybeAlign align) { return align ? align->value() : 0; };
  bool scaled = layout->getFunctionPtrAlignType() != DataLayout::FunctionPtrAlignType::Independent;
  out << (layout->isLittleEndian() ? "le" : "be") << " P" << layout->getProgramAddressSpace()
      << " G" << layout->getDefaultGlobalsAddressSpace() << " A" << layout->getAllocaAddrSpace()
      << " S" << bytes(layout->getStackAlignment()) << (scaled ? " Fn" : " Fi")
      << bytes(layout->getFunctionPtrAlign()) << " m" << int(layout->getGlobalPrefix())
      << layout->getPrivateGlobalPrefix() << " n";
  for (unsigned width : {8, 16, 32, 64, 128})
    out << int(layout->isLegalInteger(width));
  for (unsigned space : {0, 1, 7})
    out << ' ' << layout->getPointerSizeInBits(space) << ':' << layout->getIndexSizeInBits(space)
        << ':' << layout->getPointerABIAlignment(space).value() << ':'
        << layout->getPointerPrefAlignment(space).value() << ':'
        << int(layout->isNonIntegralAddressSpace(space)) << layout->getAddressSpaceName(space);
}

// LAYOUT TYPE -> "unsized", or sizes and alignments; for a struct, also the offset of each field
// and the fields at the first, middle and last bytes
static void type(Fields fields) {
  LLVMContext context;
  Module module("", context);
  SMDiagnostic error;
  Type *type = parseType(fields[1], error, module);
  if (!type)
    reportFatalUsageError(fields[1] + ": " + error.getMessage());
  if (!type->isSized()) {
    out << "unsized";
    return;
  }
  DataLayout layout(fields[0]);
  TypeSize size = layout.getTypeSizeInBits(type);
  out << (size.isScalable() ? "vscale " : "") << size.getKnownMinValue() << ' '
      << layout.getTypeStoreSize(type).getKnownMinValue() << ' '
      << layout.getTypeAllocSize(type).getKnownMinValue() << ' '
      << layout.getABITypeAlign(type).value() << ' ' << layout.getPrefTypeAlign(type).value();
  if (auto *structure = dyn_cast<StructType>(type)) {
    const StructLayout *fields = layout.getStructLayout(structure);
    for (TypeSize offset : fields->getMemberOffsets())
      out << " +" << offset.getKnownMinValue();
    if (uint64_t bytes = size.isScalable() ? 0 : size.getFixedValue() / 8)
      for (uint64_t offset : {uint64_t(0), bytes / 2, bytes - 1})
        out << " #" << fields->getElementContainingOffset(offset);
  }
}

static void pattern(const Intrinsic::IITDescriptor &part) {
  using Part = Intrinsic::IITDescriptor;
  auto refer = [&](StringRef word) { out << word << ':' << part.getArgumentNumber(); };
  switch (part.Kind) {
  case Part::Void: out << "void"; break;
  case Part::VarArg: out << "..."; break;
  case Part::Token: out << "token"; break;
  case Part::Metadata: out << "metadata"; break;
  case Part::Double: out << "double"; break;
  case Part::Integer: out << "i:" << part.Integer_Width; break;
  case Part::Pointer: out << "ptr:" << part.Pointer_AddressSpace; break;
  case Part::Struct: out << "struct:" << part.Struct_NumElements; break;
  case Part::SameVecWidthArgument: refer("lanes"); break;
  case Part::VecElementArgument: refer("element"); break;
  case Part::OneNthEltsVecArgument:
    out << "part:" << part.getRefArgNumber() << ':' << part.getVectorDivisor();
    break;
  case Part::VecOfAnyPtrsToElt:
    out << "pointers:" << part.getOverloadArgNumber() << ':' << part.getRefArgNumber();
    break;
  case Part::Argument:
    switch (part.getArgumentKind()) {
    case Part::AK_Any: refer("any"); break;
    case Part::AK_AnyInteger: refer("anyint"); break;
    case Part::AK_AnyFloat: refer("anyfloat"); break;
    case Part::AK_AnyVector: refer("anyvector"); break;
    case Part::AK_AnyPointer: refer("anyptr"); break;
    case Part::AK_MatchType: refer("same"); break;
    }
    break;
  default: reportFatalUsageError("a pattern of kind " + Twine(part.Kind) + " needs a word");
  }
}

static void attributes(AttributeSet set) {
  ListSeparator space(" ");
  for (Attribute attribute : set) {
    out << space << Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
    if (attribute.isIntAttribute())
      out << ':' << attribute.getValueAsInt();
    if (attribute.isConstantRangeAttribute())
      out << ':' << attribute.getRange().getLower() << ':' << attribute.getRange().getUpper();
  }
}

// -> for each target-independent intrinsic, with `;` between them: its name, the pattern of its
// signature, and the attributes of the function, the result and each parameter
static void intrinsics(Fields) {
  LLVMContext context;
  // The signature only gives ranges their width.
  Type *word = Type::getInt64Ty(context);
  FunctionType *signature = FunctionType::get(word, SmallVector<Type *>(64, word), false);
  for (Intrinsic::ID id = 1; !Intrinsic::isTargetIntrinsic(id); ++id) {
    out << (id > 1 ? ";" : "") << Intrinsic::getBaseName(id) << '\t';
    SmallVector<Intrinsic::IITDescriptor> parts;
    Intrinsic::getIntrinsicInfoTableEntries(id, parts);
    interleave(parts, pattern, [] { out << ' '; });
    AttributeList list = Intrinsic::getAttributes(context, id, signature);
    for (unsigned index : list.indexes()) {
      out << '\t';
      attributes(list.getAttributes(index));
    }
  }
}

int main() {
  const std::map<StringRef, void (*)(Fields)> questions = {
      {"version", version}, {"load", load},     {"words", words},
      {"triple", triple},   {"table", table},   {"subtarget", subtarget},
      {"layout", layout},   {"type", type},     {"layout-of", layoutOf},
      {"upgrade", upgrade}, {"intrinsics", intrinsics}};
  for (std::string line; std::getline(std::cin, line); out << '\n') {
    SmallVector<StringRef> fields;
    StringRef(line).split(fields, '\t');
    questions.at(fields[0])(Fields(fields).drop_front());
  }
}
