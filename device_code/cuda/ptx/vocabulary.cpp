#include "device_code/cuda/ptx/vocabulary.hpp"

#include <unordered_set>

#include "device_code/cuda/ptx/lexer.hpp"

namespace gpumock::device_code::cuda::ptx {
namespace {

constexpr std::string_view instruction_names =
    " abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra "
    "brev brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta "
    "discard div dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep "
    "istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov "
    "movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp "
    "red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st "
    "stackrestore stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap "
    "testp tex tld4 trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad "
    "vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma "
    "wmma xor ";

// Without their numbers, as in %envreg3, %clock64 and %pm0_64.
constexpr std::string_view special_registers =
    " %aggr_smem_size %clock %clock_hi %cluster_ctaid %cluster_ctarank %cluster_nctaid "
    "%cluster_nctarank %clusterid %ctaid %current_graph_exec %dynamic_smem_size %envreg "
    "%globaltimer %globaltimer_hi %globaltimer_lo %gridid %is_explicit_cluster %laneid "
    "%lanemask_eq %lanemask_ge %lanemask_gt %lanemask_le %lanemask_lt %nclusterid %nctaid "
    "%nsmid %ntid %nwarpid %pm %reserved_smem_offset %reserved_smem_offset_begin "
    "%reserved_smem_offset_cap %reserved_smem_offset_end %smid %tid %total_smem_size %warpid ";

}  // namespace

bool is_instruction(std::string_view name) {
  // Never destroyed, since applications load modules from static destructors.
  static const auto& names = *[] {
    auto* set = new std::unordered_set<std::string_view>;
    for (auto rest = instruction_names.substr(1); !rest.empty();
         rest.remove_prefix(rest.find(' ') + 1))
      set->insert(rest.substr(0, rest.find(' ')));
    return set;
  }();
  // NVIDIA's compilers also emit undocumented instructions, which start with an underscore.
  return names.contains(name) || name.starts_with('_');
}

bool is_predefined(std::string_view name) {
  if (!name.starts_with('%')) return name == "_" || name == "WARP_SZ" || name == "generic";
  return is_among(name.substr(0, name.find_last_not_of("0123456789_") + 1), special_registers);
}

}  // namespace gpumock::device_code::cuda::ptx
