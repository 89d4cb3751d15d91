// The attributes of kernel nodes.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/graph.hpp"

namespace gpumock::hip {
namespace {

Result<KernelDetails&> kernel_details(hipGraphNode_t node) {
  return std::any_cast<KernelDetails&>(TRY(lookup_node(node, WorkType::kernel)).work.details);
}

Result<> check_node_attribute(int attribute) {
  if (attribute == v6::priority_attribute) return {};
  return require_between("attr", attribute, hipKernelNodeAttributeAccessPolicyWindow,
                         hipKernelNodeAttributeCooperative);
}

}  // namespace

Result<> graph_kernel_node_set_attribute(hipGraphNode_t node, hipKernelNodeAttrID given_attribute,
                                         const hipKernelNodeAttrValue* given_value) {
  const int attribute = number(given_attribute);
  KernelDetails& details = TRY(kernel_details(node));
  TRY(check_node_attribute(attribute));
  const hipKernelNodeAttrValue& value = TRY(given(given_value, "value"));
  if (attribute == hipKernelNodeAttributeAccessPolicyWindow) {
    const hipAccessPolicyWindow& window = value.accessPolicyWindow;
    REQUIRE_VALID(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio is {}", window.hitRatio);
    REQUIRE_VALID(number(window.missProp) != hipAccessPropertyPersisting, "a miss cannot persist");
    REQUIRE_VALID(window.num_bytes == 0, "num_bytes is {}, but AMD devices have no such window",
                  window.num_bytes);
  }
  // The priority lies where this member does.
  if (attribute == v6::priority_attribute)
    TRY(require_between("priority", value.cooperative, -1, 1));
  details.attribute = attribute;
  details.attribute_value = value;
  return {};
}

Result<> graph_kernel_node_get_attribute(hipGraphNode_t node, hipKernelNodeAttrID given_attribute,
                                         hipKernelNodeAttrValue* value) {
  const int attribute = number(given_attribute);
  const KernelDetails& details = TRY(kernel_details(node));
  TRY(check_node_attribute(attribute));
  REQUIRE_VALID(details.attribute == 0 || details.attribute == attribute,
                "the node has only attribute {}", details.attribute);
  return give(value, details.attribute_value);
}

Result<> graph_kernel_node_copy_attributes(hipGraphNode_t source, hipGraphNode_t destination) {
  const KernelDetails& from = TRY(kernel_details(source));
  KernelDetails& to = TRY(kernel_details(destination));
  REQUIRE(to.attribute == 0 || to.attribute == from.attribute, hipErrorInvalidContext,
          "the source has attribute {}, and the destination {}", from.attribute, to.attribute);
  to.attribute = from.attribute;
  to.attribute_value = from.attribute_value;
  return {};
}

}  // namespace gpumock::hip
