// Each work-item says whether it reads back what another has written, all over WORDS of local memory.

KERNEL void check_local_memory(uint first_group, global uchar* verdicts) {
  local uint words[WORDS];
  for (uint at = get_local_id(0); at < WORDS; at += GROUP) words[at] = at * at + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool is_right = true;
  for (uint at = GROUP - 1 - get_local_id(0); at < WORDS; at += GROUP) is_right &= words[at] == at * at + 1;
  verdicts[get_local_id(0)] = is_right;
}
