// Preloaded between a program and the real libibverbs. It plants faults, as the SPY_ variables
// say, and gives soft-RoCE the dma-buf registration that it lacks.
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

decltype(ibv_context_ops::post_send) real_post_send = nullptr;

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

int post_send(ibv_qp* queue_pair, ibv_send_wr* request, ibv_send_wr** refused) {
  static int posts = 0;
  if (++posts == 3 && is_set("SPY_KILL")) std::raise(SIGKILL);
  if (is_set("SPY_SWALLOW")) return 0;
  for (ibv_send_wr* each = request; each != nullptr; each = each->next) {
    if (is_set("SPY_DROP_LAST_BYTE")) --each->sg_list->length;
  }
  return real_post_send(queue_pair, request, refused);
}

}  // namespace

extern "C" {

ibv_context* ibv_open_device(ibv_device* device) {
  ibv_context* context = real(ibv_open_device, "ibv_open_device")(device);
  real_post_send = context->ops.post_send;
  context->ops.post_send = post_send;
  return context;
}

int ibv_modify_qp(ibv_qp* queue_pair, ibv_qp_attr* attributes, int mask) {
  if (attributes->qp_state == IBV_QPS_RTR && is_set("SPY_ROUTES")) {
    const ibv_ah_attr& route = attributes->ah_attr;
    std::fprintf(stderr, "route gid=%d class=%d level=%d\n", route.grh.sgid_index,
                 route.grh.traffic_class, route.sl);
  }
  return real(ibv_modify_qp, "ibv_modify_qp")(queue_pair, attributes, mask);
}

// The GPU double exports its memory as a file that can be mapped.
ibv_mr* ibv_reg_dmabuf_mr(ibv_pd* domain, uint64_t offset, size_t bytes, uint64_t address,
                          int descriptor, int access) {
  errno = EOPNOTSUPP;
  if (!is_set("SPY_DMA_BUF")) return nullptr;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                     static_cast<off_t>(offset));
  return pages == MAP_FAILED ? nullptr : ibv_reg_mr_iova2(domain, pages, bytes, address, access);
}
}
