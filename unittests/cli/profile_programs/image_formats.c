// Prints the image formats of the first OpenCL device, which clinfo does not. A line has the flags
// and the type, then each order and channel type less 0x1000.
#include <CL/cl.h>
#include <stdio.h>

enum { most_formats = 512, format_base = 0x1000 };

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL)) return 1;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const cl_mem_flags all_flags[] = {0, CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY,
                                    CL_MEM_KERNEL_READ_AND_WRITE};
  for (size_t i = 0; i < sizeof all_flags / sizeof *all_flags; ++i) {
    for (unsigned type = CL_MEM_OBJECT_IMAGE2D; type <= CL_MEM_OBJECT_IMAGE1D_BUFFER; ++type) {
      cl_image_format formats[most_formats];
      cl_uint count = 0;
      clGetSupportedImageFormats(context, all_flags[i], type, most_formats, formats, &count);
      printf("formats_%x_%x", (unsigned)all_flags[i], type);
      for (cl_uint at = 0; at < count; ++at) {
        printf(" %x:%x", formats[at].image_channel_order - format_base,
               formats[at].image_channel_data_type - format_base);
      }
      printf("\n");
    }
  }
  return clReleaseContext(context);
}
