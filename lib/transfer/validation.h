#pragma once

#include "transfer/inventory.h"
#include "transfer/transfer.h"

namespace bytepath {

inline constexpr std::size_t most_transfers = 65'536;  // in a test
inline constexpr int most_sub_executors = 65'536;

// Each throws, naming what exists: Unavailable if the rank has no device of that kind, else
// BadInput.
void validate_rank(int rank, const Cluster& cluster);
void validate(const Location& location, const Cluster& cluster);

// Also the rules of the executor: how many ends it takes, and on which ranks.
void validate(const Transfer& transfer, const Cluster& cluster);
void validate(const TransferList& test, const Cluster& cluster);

// The rank of a NIC transfer's other end.
int far_rank(const Transfer& transfer);

// A valid transfer with its nearest NICs replaced by their numbers.
Transfer with_numbered_nics(Transfer transfer, const Cluster& cluster);

}  // namespace bytepath
