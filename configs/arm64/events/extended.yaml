# The architectural events from 0x4000 up, which came with Armv8.1 and later.
events:
  - {name: SAMPLE_POP, encoding: event=0x4000, description: Operations that statistical profiling could have picked}
  - {name: SAMPLE_FEED, encoding: event=0x4001, description: Operations that statistical profiling picked}
  - {name: SAMPLE_FILTRATE, encoding: event=0x4002, description: Statistical profiling samples that passed the filters}
  - {name: SAMPLE_COLLISION, encoding: event=0x4003,
     description: Statistical profiling samples dropped because one was in flight}
  - {name: CNT_CYCLES, encoding: event=0x4004, description: Ticks of the constant-rate timer}
  - {name: STALL_BACKEND_MEM, encoding: event=0x4005,
     description: Back-end stall cycles waiting for a miss in the last cache level}
  - {name: L1I_CACHE_LMISS, encoding: event=0x4006, description: L1 instruction cache slow misses}
  - {name: L2D_CACHE_LMISS_RD, encoding: event=0x4009, description: L2 cache slow misses for reads}
  - {name: L2I_CACHE_LMISS, encoding: event=0x400a, description: L2 instruction cache slow misses}
  - {name: L3D_CACHE_LMISS_RD, encoding: event=0x400b, description: L3 cache slow misses for reads}
  - {name: TRB_WRAP, encoding: event=0x400c, description: Times that the trace buffer wrapped}
  - {name: PMU_OVFS, encoding: event=0x400d, description: Overflows of the kernel's counters}
  - {name: TRB_TRIG, encoding: event=0x400e, description: Trace buffer triggers}
  - {name: PMU_HOVFS, encoding: event=0x400f, description: Overflows of the hypervisor's counters}
  - {name: TRCEXTOUT0, encoding: event=0x4010, description: Signals on trace output 0}
  - {name: TRCEXTOUT1, encoding: event=0x4011, description: Signals on trace output 1}
  - {name: TRCEXTOUT2, encoding: event=0x4012, description: Signals on trace output 2}
  - {name: TRCEXTOUT3, encoding: event=0x4013, description: Signals on trace output 3}
  - {name: CTI_TRIGOUT4, encoding: event=0x4018, description: Signals on cross-trigger output 4}
  - {name: CTI_TRIGOUT5, encoding: event=0x4019, description: Signals on cross-trigger output 5}
  - {name: CTI_TRIGOUT6, encoding: event=0x401a, description: Signals on cross-trigger output 6}
  - {name: CTI_TRIGOUT7, encoding: event=0x401b, description: Signals on cross-trigger output 7}
  - {name: LDST_ALIGN_LAT, encoding: event=0x4020, description: Loads and stores slowed by their alignment}
  - {name: LD_ALIGN_LAT, encoding: event=0x4021, description: Loads slowed by their alignment}
  - {name: ST_ALIGN_LAT, encoding: event=0x4022, description: Stores slowed by their alignment}
  - {name: MEM_ACCESS_CHECKED, encoding: event=0x4024, description: Memory accesses with a tag check}
  - {name: MEM_ACCESS_CHECKED_RD, encoding: event=0x4025, description: Memory accesses with a tag check for reads}
  - {name: MEM_ACCESS_CHECKED_WR, encoding: event=0x4026, description: Memory accesses with a tag check for writes}
  - {name: SIMD_INST_RETIRED, encoding: event=0x8000, description: SIMD instructions retired}
  - {name: ASE_INST_RETIRED, encoding: event=0x8001, description: Neon instructions retired}
  - {name: SVE_INST_RETIRED, encoding: event=0x8002, description: SVE instructions retired}
  - {name: ASE_SVE_INST_RETIRED, encoding: event=0x8003, description: Neon or SVE instructions retired}
  - {name: SIMD_INST_SPEC, encoding: event=0x8004, description: SIMD instructions issued}
  - {name: ASE_INST_SPEC, encoding: event=0x8005, description: Neon instructions issued}
  - {name: SVE_INST_SPEC, encoding: event=0x8006, description: SVE instructions issued}
  - {name: ASE_SVE_INST_SPEC, encoding: event=0x8007, description: Neon or SVE instructions issued}
  - {name: UOP_SPEC, encoding: event=0x8008, description: Micro-operations issued}
  - {name: ASE_UOP_SPEC, encoding: event=0x8009, description: Neon micro-operations issued}
  - {name: SVE_UOP_SPEC, encoding: event=0x800a, description: SVE micro-operations issued}
  - {name: ASE_SVE_UOP_SPEC, encoding: event=0x800b, description: Neon or SVE micro-operations issued}
  - {name: SIMD_UOP_SPEC, encoding: event=0x800c, description: SIMD micro-operations issued}
  - {name: SVE_MATH_SPEC, encoding: event=0x800e, description: SVE maths operations issued}
  - {name: FP_SPEC, encoding: event=0x8010, description: Floating-point operations issued}
  - {name: ASE_FP_SPEC, encoding: event=0x8011, description: Neon floating-point operations issued}
  - {name: SVE_FP_SPEC, encoding: event=0x8012, description: SVE floating-point operations issued}
  - {name: ASE_SVE_FP_SPEC, encoding: event=0x8013, description: Neon or SVE floating-point operations issued}
  - {name: FP_HP_SPEC, encoding: event=0x8014, description: Floating-point 16-bit operations issued}
  - {name: ASE_FP_HP_SPEC, encoding: event=0x8015, description: Neon floating-point 16-bit operations issued}
  - {name: SVE_FP_HP_SPEC, encoding: event=0x8016, description: SVE floating-point 16-bit operations issued}
  - {name: ASE_SVE_FP_HP_SPEC, encoding: event=0x8017, description: Neon or SVE floating-point 16-bit operations issued}
  - {name: FP_SP_SPEC, encoding: event=0x8018, description: Floating-point 32-bit operations issued}
  - {name: ASE_FP_SP_SPEC, encoding: event=0x8019, description: Neon floating-point 32-bit operations issued}
  - {name: SVE_FP_SP_SPEC, encoding: event=0x801a, description: SVE floating-point 32-bit operations issued}
  - {name: ASE_SVE_FP_SP_SPEC, encoding: event=0x801b, description: Neon or SVE floating-point 32-bit operations issued}
  - {name: FP_DP_SPEC, encoding: event=0x801c, description: Floating-point 64-bit operations issued}
  - {name: ASE_FP_DP_SPEC, encoding: event=0x801d, description: Neon floating-point 64-bit operations issued}
  - {name: SVE_FP_DP_SPEC, encoding: event=0x801e, description: SVE floating-point 64-bit operations issued}
  - {name: ASE_SVE_FP_DP_SPEC, encoding: event=0x801f, description: Neon or SVE floating-point 64-bit operations issued}
  - {name: FP_DIV_SPEC, encoding: event=0x8020, description: Floating-point divide operations issued}
  - {name: ASE_FP_DIV_SPEC, encoding: event=0x8021, description: Neon floating-point divide operations issued}
  - {name: SVE_FP_DIV_SPEC, encoding: event=0x8022, description: SVE floating-point divide operations issued}
  - {name: ASE_SVE_FP_DIV_SPEC, encoding: event=0x8023,
     description: Neon or SVE floating-point divide operations issued}
  - {name: FP_SQRT_SPEC, encoding: event=0x8024, description: Floating-point square root operations issued}
  - {name: ASE_FP_SQRT_SPEC, encoding: event=0x8025, description: Neon floating-point square root operations issued}
  - {name: SVE_FP_SQRT_SPEC, encoding: event=0x8026, description: SVE floating-point square root operations issued}
  - {name: ASE_SVE_FP_SQRT_SPEC, encoding: event=0x8027,
     description: Neon or SVE floating-point square root operations issued}
  - {name: FP_FMA_SPEC, encoding: event=0x8028, description: Floating-point multiply-add operations issued}
  - {name: ASE_FP_FMA_SPEC, encoding: event=0x8029, description: Neon floating-point multiply-add operations issued}
  - {name: SVE_FP_FMA_SPEC, encoding: event=0x802a, description: SVE floating-point multiply-add operations issued}
  - {name: ASE_SVE_FP_FMA_SPEC, encoding: event=0x802b,
     description: Neon or SVE floating-point multiply-add operations issued}
  - {name: FP_MUL_SPEC, encoding: event=0x802c, description: Floating-point multiply operations issued}
  - {name: ASE_FP_MUL_SPEC, encoding: event=0x802d, description: Neon floating-point multiply operations issued}
  - {name: SVE_FP_MUL_SPEC, encoding: event=0x802e, description: SVE floating-point multiply operations issued}
  - {name: ASE_SVE_FP_MUL_SPEC, encoding: event=0x802f,
     description: Neon or SVE floating-point multiply operations issued}
  - {name: FP_ADDSUB_SPEC, encoding: event=0x8030, description: Floating-point add or subtract operations issued}
  - {name: ASE_FP_ADDSUB_SPEC, encoding: event=0x8031,
     description: Neon floating-point add or subtract operations issued}
  - {name: SVE_FP_ADDSUB_SPEC, encoding: event=0x8032,
     description: SVE floating-point add or subtract operations issued}
  - {name: ASE_SVE_FP_ADDSUB_SPEC, encoding: event=0x8033,
     description: Neon or SVE floating-point add or subtract operations issued}
  - {name: FP_RECPE_SPEC, encoding: event=0x8034, description: Floating-point reciprocal estimate operations issued}
  - {name: ASE_FP_RECPE_SPEC, encoding: event=0x8035,
     description: Neon floating-point reciprocal estimate operations issued}
  - {name: SVE_FP_RECPE_SPEC, encoding: event=0x8036,
     description: SVE floating-point reciprocal estimate operations issued}
  - {name: ASE_SVE_FP_RECPE_SPEC, encoding: event=0x8037,
     description: Neon or SVE floating-point reciprocal estimate operations issued}
  - {name: FP_CVT_SPEC, encoding: event=0x8038, description: Floating-point conversion operations issued}
  - {name: ASE_FP_CVT_SPEC, encoding: event=0x8039, description: Neon floating-point conversion operations issued}
  - {name: SVE_FP_CVT_SPEC, encoding: event=0x803a, description: SVE floating-point conversion operations issued}
  - {name: ASE_SVE_FP_CVT_SPEC, encoding: event=0x803b,
     description: Neon or SVE floating-point conversion operations issued}
  - {name: SVE_FP_AREDUCE_SPEC, encoding: event=0x803c,
     description: SVE floating-point accumulating reduction operations issued}
  - {name: ASE_FP_PREDUCE_SPEC, encoding: event=0x803d,
     description: Neon floating-point pairwise reduction operations issued}
  - {name: SVE_FP_VREDUCE_SPEC, encoding: event=0x803e,
     description: SVE floating-point vector reduction operations issued}
  - {name: ASE_SVE_FP_VREDUCE_SPEC, encoding: event=0x803f,
     description: Neon or SVE floating-point vector reduction operations issued}
  - {name: INT_SPEC, encoding: event=0x8040, description: Integer operations issued}
  - {name: ASE_INT_SPEC, encoding: event=0x8041, description: Neon integer operations issued}
  - {name: SVE_INT_SPEC, encoding: event=0x8042, description: SVE integer operations issued}
  - {name: ASE_SVE_INT_SPEC, encoding: event=0x8043, description: Neon or SVE integer operations issued}
  - {name: INT_DIV_SPEC, encoding: event=0x8044, description: Integer divide operations issued}
  - {name: INT_DIV64_SPEC, encoding: event=0x8045, description: Integer 64-bit divide operations issued}
  - {name: SVE_INT_DIV_SPEC, encoding: event=0x8046, description: SVE integer divide operations issued}
  - {name: SVE_INT_DIV64_SPEC, encoding: event=0x8047, description: SVE integer 64-bit divide operations issued}
  - {name: INT_MUL_SPEC, encoding: event=0x8048, description: Integer multiply operations issued}
  - {name: ASE_INT_MUL_SPEC, encoding: event=0x8049, description: Neon integer multiply operations issued}
  - {name: SVE_INT_MUL_SPEC, encoding: event=0x804a, description: SVE integer multiply operations issued}
  - {name: ASE_SVE_INT_MUL_SPEC, encoding: event=0x804b, description: Neon or SVE integer multiply operations issued}
  - {name: INT_MUL64_SPEC, encoding: event=0x804c, description: Integer 64-bit multiply operations issued}
  - {name: SVE_INT_MUL64_SPEC, encoding: event=0x804d, description: SVE integer 64-bit multiply operations issued}
  - {name: INT_MULH64_SPEC, encoding: event=0x804e, description: Integer high-half multiply operations issued}
  - {name: SVE_INT_MULH64_SPEC, encoding: event=0x804f, description: SVE integer high-half multiply operations issued}
  - {name: NONFP_SPEC, encoding: event=0x8058, description: Non-floating-point operations issued}
  - {name: ASE_NONFP_SPEC, encoding: event=0x8059, description: Neon non-floating-point operations issued}
  - {name: SVE_NONFP_SPEC, encoding: event=0x805a, description: SVE non-floating-point operations issued}
  - {name: ASE_SVE_NONFP_SPEC, encoding: event=0x805b, description: Neon or SVE non-floating-point operations issued}
  - {name: ASE_INT_VREDUCE_SPEC, encoding: event=0x805d, description: Neon integer vector reduction operations issued}
  - {name: SVE_INT_VREDUCE_SPEC, encoding: event=0x805e, description: SVE integer vector reduction operations issued}
  - {name: ASE_SVE_INT_VREDUCE_SPEC, encoding: event=0x805f,
     description: Neon or SVE integer vector reduction operations issued}
  - {name: SVE_PERM_SPEC, encoding: event=0x8060, description: SVE permute operations issued}
  - {name: SVE_PERM_IGRANULE_SPEC, encoding: event=0x8061, description: SVE permute in-granule operations issued}
  - {name: SVE_PERM_XGRANULE_SPEC, encoding: event=0x8062, description: SVE permute cross-granule operations issued}
  - {name: SVE_PERM_VARIABLE_SPEC, encoding: event=0x8063, description: SVE permute variable operations issued}
  - {name: SVE_XPIPE_SPEC, encoding: event=0x8064, description: SVE cross-pipe operations issued}
  - {name: SVE_XPIPE_Z2R_SPEC, encoding: event=0x8065, description: SVE cross-pipe vector-to-scalar operations issued}
  - {name: SVE_XPIPE_R2Z_SPEC, encoding: event=0x8066, description: SVE cross-pipe scalar-to-vector operations issued}
  - {name: SVE_PGEN_NVEC_SPEC, encoding: event=0x8067, description: SVE predicate-making non-vector operations issued}
  - {name: SVE_PGEN_SPEC, encoding: event=0x8068, description: SVE predicate-making operations issued}
  - {name: SVE_PGEN_FLG_SPEC, encoding: event=0x8069, description: SVE predicate-making flag-setting operations issued}
  - {name: SVE_PGEN_CMP_SPEC, encoding: event=0x806a, description: SVE predicate-making compare operations issued}
  - {name: SVE_PGEN_FCM_SPEC, encoding: event=0x806b,
     description: SVE predicate-making floating-point compare operations issued}
  - {name: SVE_PGEN_LOGIC_SPEC, encoding: event=0x806c, description: SVE predicate-making logic operations issued}
  - {name: SVE_PPERM_SPEC, encoding: event=0x806d, description: SVE predicate permute operations issued}
  - {name: SVE_PSCAN_SPEC, encoding: event=0x806e, description: SVE predicate scan operations issued}
  - {name: SVE_PCNT_SPEC, encoding: event=0x806f, description: SVE predicate count operations issued}
  - {name: SVE_PLOOP_WHILE_SPEC, encoding: event=0x8070, description: SVE loop control while operations issued}
  - {name: SVE_PLOOP_TEST_SPEC, encoding: event=0x8071, description: SVE loop control test operations issued}
  - {name: SVE_PLOOP_ELTS_SPEC, encoding: event=0x8072, description: SVE loop control element operations issued}
  - {name: SVE_PLOOP_TERM_SPEC, encoding: event=0x8073, description: SVE loop control termination operations issued}
  - {name: SVE_PRED_SPEC, encoding: event=0x8074, description: SVE operations issued under a predicate}
  - {name: SVE_PRED_EMPTY_SPEC, encoding: event=0x8075, description: SVE operations issued with no lane active}
  - {name: SVE_PRED_FULL_SPEC, encoding: event=0x8076, description: SVE operations issued with every lane active}
  - {name: SVE_PRED_PARTIAL_SPEC, encoding: event=0x8077,
     description: SVE operations issued with only some lanes active}
  - {name: SVE_UNPRED_SPEC, encoding: event=0x8078, description: SVE operations issued without a predicate}
  - {name: SVE_PRED_NOT_FULL_SPEC, encoding: event=0x8079, description: SVE operations issued with some lane inactive}
  - {name: SVE_MOVPRFX_SPEC, encoding: event=0x807c, description: SVE MOVPRFX operations issued}
  - {name: SVE_MOVPRFX_Z_SPEC, encoding: event=0x807d, description: SVE MOVPRFX zeroing operations issued}
  - {name: SVE_MOVPRFX_M_SPEC, encoding: event=0x807e, description: SVE MOVPRFX merging operations issued}
  - {name: SVE_MOVPRFX_U_SPEC, encoding: event=0x807f, description: SVE MOVPRFX unfused operations issued}
  - {name: SVE_LDST_SPEC, encoding: event=0x8080, description: SVE load or store operations issued}
  - {name: SVE_LD_SPEC, encoding: event=0x8081, description: SVE load operations issued}
  - {name: SVE_ST_SPEC, encoding: event=0x8082, description: SVE store operations issued}
  - {name: SVE_PRF_SPEC, encoding: event=0x8083, description: SVE prefetch operations issued}
  - {name: ASE_SVE_LDST_SPEC, encoding: event=0x8084, description: Neon or SVE load or store operations issued}
  - {name: ASE_SVE_LD_SPEC, encoding: event=0x8085, description: Neon or SVE load operations issued}
  - {name: ASE_SVE_ST_SPEC, encoding: event=0x8086, description: Neon or SVE store operations issued}
  - {name: PRF_SPEC, encoding: event=0x8087, description: Prefetch operations issued}
  - {name: BASE_LDST_REG_SPEC, encoding: event=0x8088, description: Integer load or store register operations issued}
  - {name: BASE_LD_REG_SPEC, encoding: event=0x8089, description: Integer load register operations issued}
  - {name: BASE_ST_REG_SPEC, encoding: event=0x808a, description: Integer store register operations issued}
  - {name: BASE_PRF_SPEC, encoding: event=0x808b, description: Integer prefetch operations issued}
  - {name: FPASE_LDST_REG_SPEC, encoding: event=0x808c,
     description: Floating-point or Neon load or store register operations issued}
  - {name: FPASE_LD_REG_SPEC, encoding: event=0x808d,
     description: Floating-point or Neon load register operations issued}
  - {name: FPASE_ST_REG_SPEC, encoding: event=0x808e,
     description: Floating-point or Neon store register operations issued}
  - {name: SVE_LDST_REG_SPEC, encoding: event=0x8090, description: SVE load or store register operations issued}
  - {name: SVE_LDR_REG_SPEC, encoding: event=0x8091, description: SVE load register operations issued}
  - {name: SVE_STR_REG_SPEC, encoding: event=0x8092, description: SVE store register operations issued}
  - {name: SVE_LDST_PREG_SPEC, encoding: event=0x8094,
     description: SVE load or store predicate register operations issued}
  - {name: SVE_LDR_PREG_SPEC, encoding: event=0x8095, description: SVE load predicate register operations issued}
  - {name: SVE_STR_PREG_SPEC, encoding: event=0x8096, description: SVE store predicate register operations issued}
  - {name: SVE_LDST_ZREG_SPEC, encoding: event=0x8098, description: SVE load or store vector register operations issued}
  - {name: SVE_LDR_ZREG_SPEC, encoding: event=0x8099, description: SVE load vector register operations issued}
  - {name: SVE_STR_ZREG_SPEC, encoding: event=0x809a, description: SVE store vector register operations issued}
  - {name: SVE_LDST_CONTIG_SPEC, encoding: event=0x809c, description: SVE load or store contiguous operations issued}
  - {name: SVE_LD_CONTIG_SPEC, encoding: event=0x809d, description: SVE load contiguous operations issued}
  - {name: SVE_ST_CONTIG_SPEC, encoding: event=0x809e, description: SVE store contiguous operations issued}
  - {name: SVE_PRF_CONTIG_SPEC, encoding: event=0x809f, description: SVE prefetch contiguous operations issued}
  - {name: SVE_LDSTNT_CONTIG_SPEC, encoding: event=0x80a0,
     description: SVE non-temporal load or store contiguous operations issued}
  - {name: SVE_LDNT_CONTIG_SPEC, encoding: event=0x80a1,
     description: SVE non-temporal load contiguous operations issued}
  - {name: SVE_STNT_CONTIG_SPEC, encoding: event=0x80a2,
     description: SVE non-temporal store contiguous operations issued}
  - {name: ASE_SVE_LDST_MULTI_SPEC, encoding: event=0x80a4,
     description: Neon or SVE load or store multi-register operations issued}
  - {name: ASE_SVE_LD_MULTI_SPEC, encoding: event=0x80a5,
     description: Neon or SVE load multi-register operations issued}
  - {name: ASE_SVE_ST_MULTI_SPEC, encoding: event=0x80a6,
     description: Neon or SVE store multi-register operations issued}
  - {name: SVE_LDST_MULTI_SPEC, encoding: event=0x80a8, description: SVE load or store multi-register operations issued}
  - {name: SVE_LD_MULTI_SPEC, encoding: event=0x80a9, description: SVE load multi-register operations issued}
  - {name: SVE_ST_MULTI_SPEC, encoding: event=0x80aa, description: SVE store multi-register operations issued}
  - {name: SVE_LDST_NONCONTIG_SPEC, encoding: event=0x80ac,
     description: SVE load or store gather or scatter operations issued}
  - {name: SVE_LD_GATHER_SPEC, encoding: event=0x80ad, description: SVE load gather operations issued}
  - {name: SVE_ST_SCATTER_SPEC, encoding: event=0x80ae, description: SVE store scatter operations issued}
  - {name: SVE_PRF_GATHER_SPEC, encoding: event=0x80af, description: SVE prefetch gather operations issued}
  - {name: SVE_LDST64_NONCONTIG_SPEC, encoding: event=0x80b0,
     description: SVE 64-bit load or store gather or scatter operations issued}
  - {name: SVE_LD64_GATHER_SPEC, encoding: event=0x80b1, description: SVE 64-bit load gather operations issued}
  - {name: SVE_ST64_SCATTER_SPEC, encoding: event=0x80b2, description: SVE 64-bit store scatter operations issued}
  - {name: SVE_PRF64_GATHER_SPEC, encoding: event=0x80b3, description: SVE 64-bit prefetch gather operations issued}
  - {name: ASE_SVE_UNALIGNED_LDST_SPEC, encoding: event=0x80b4,
     description: Neon or SVE unaligned load or store operations issued}
  - {name: ASE_SVE_UNALIGNED_LD_SPEC, encoding: event=0x80b5, description: Neon or SVE unaligned load operations issued}
  - {name: ASE_SVE_UNALIGNED_ST_SPEC, encoding: event=0x80b6,
     description: Neon or SVE unaligned store operations issued}
  - {name: ASE_SVE_UNALIGNED_CONTIG_LDST_SPEC, encoding: event=0x80b8,
     description: Neon or SVE unaligned contiguous load or store operations issued}
  - {name: ASE_SVE_UNALIGNED_CONTIG_LD_SPEC, encoding: event=0x80b9,
     description: Neon or SVE unaligned contiguous load operations issued}
  - {name: ASE_SVE_UNALIGNED_CONTIG_ST_SPEC, encoding: event=0x80ba,
     description: Neon or SVE unaligned contiguous store operations issued}
  - {name: SVE_LDFF_SPEC, encoding: event=0x80bc, description: SVE first-fault load operations issued}
  - {name: SVE_LDFF_FAULT_SPEC, encoding: event=0x80bd, description: SVE first-fault load faulting operations issued}
  - {name: FP_SCALE_OPS_SPEC, encoding: event=0x80c0,
     description: "Floating-point element operations of SVE, per 128 bits of vector"}
  - {name: FP_FIXED_OPS_SPEC, encoding: event=0x80c1, description: Floating-point element operations of fixed width}
  - {name: FP_HP_SCALE_OPS_SPEC, encoding: event=0x80c2,
     description: "Floating-point 16-bit element operations of SVE, per 128 bits of vector"}
  - {name: FP_HP_FIXED_OPS_SPEC, encoding: event=0x80c3,
     description: Floating-point 16-bit element operations of fixed width}
  - {name: FP_SP_SCALE_OPS_SPEC, encoding: event=0x80c4,
     description: "Floating-point 32-bit element operations of SVE, per 128 bits of vector"}
  - {name: FP_SP_FIXED_OPS_SPEC, encoding: event=0x80c5,
     description: Floating-point 32-bit element operations of fixed width}
  - {name: FP_DP_SCALE_OPS_SPEC, encoding: event=0x80c6,
     description: "Floating-point 64-bit element operations of SVE, per 128 bits of vector"}
  - {name: FP_DP_FIXED_OPS_SPEC, encoding: event=0x80c7,
     description: Floating-point 64-bit element operations of fixed width}
  - {name: INT_SCALE_OPS_SPEC, encoding: event=0x80c8,
     description: "Integer element operations of SVE, per 128 bits of vector"}
  - {name: INT_FIXED_OPS_SPEC, encoding: event=0x80c9, description: Integer element operations of fixed width}
  - {name: LDST_SCALE_OPS_SPEC, encoding: event=0x80ca,
     description: "Load or store element operations of SVE, per 128 bits of vector"}
  - {name: LDST_FIXED_OPS_SPEC, encoding: event=0x80cb, description: Load or store element operations of fixed width}
  - {name: LD_SCALE_OPS_SPEC, encoding: event=0x80cc,
     description: "Load element operations of SVE, per 128 bits of vector"}
  - {name: LD_FIXED_OPS_SPEC, encoding: event=0x80cd, description: Load element operations of fixed width}
  - {name: ST_SCALE_OPS_SPEC, encoding: event=0x80ce,
     description: "Store element operations of SVE, per 128 bits of vector"}
  - {name: ST_FIXED_OPS_SPEC, encoding: event=0x80cf, description: Store element operations of fixed width}
  - {name: LDST_SCALE_BYTES_SPEC, encoding: event=0x80da,
     description: "Load or store bytes of SVE, per 128 bits of vector"}
  - {name: LDST_FIXED_BYTES_SPEC, encoding: event=0x80db, description: Load or store bytes of fixed width}
  - {name: LD_SCALE_BYTES_SPEC, encoding: event=0x80dc, description: "Load bytes of SVE, per 128 bits of vector"}
  - {name: LD_FIXED_BYTES_SPEC, encoding: event=0x80dd, description: Load bytes of fixed width}
  - {name: ST_SCALE_BYTES_SPEC, encoding: event=0x80de, description: "Store bytes of SVE, per 128 bits of vector"}
  - {name: ST_FIXED_BYTES_SPEC, encoding: event=0x80df, description: Store bytes of fixed width}
  - {name: ASE_INT8_SPEC, encoding: event=0x80e1, description: Neon 8-bit integer operations issued}
  - {name: SVE_INT8_SPEC, encoding: event=0x80e2, description: SVE 8-bit integer operations issued}
  - {name: ASE_SVE_INT8_SPEC, encoding: event=0x80e3, description: Neon or SVE 8-bit integer operations issued}
  - {name: ASE_INT16_SPEC, encoding: event=0x80e5, description: Neon 16-bit integer operations issued}
  - {name: SVE_INT16_SPEC, encoding: event=0x80e6, description: SVE 16-bit integer operations issued}
  - {name: ASE_SVE_INT16_SPEC, encoding: event=0x80e7, description: Neon or SVE 16-bit integer operations issued}
  - {name: ASE_INT32_SPEC, encoding: event=0x80e9, description: Neon 32-bit integer operations issued}
  - {name: SVE_INT32_SPEC, encoding: event=0x80ea, description: SVE 32-bit integer operations issued}
  - {name: ASE_SVE_INT32_SPEC, encoding: event=0x80eb, description: Neon or SVE 32-bit integer operations issued}
  - {name: ASE_INT64_SPEC, encoding: event=0x80ed, description: Neon 64-bit integer operations issued}
  - {name: SVE_INT64_SPEC, encoding: event=0x80ee, description: SVE 64-bit integer operations issued}
  - {name: ASE_SVE_INT64_SPEC, encoding: event=0x80ef, description: Neon or SVE 64-bit integer operations issued}
  - {name: ASE_FP_DOT_SPEC, encoding: event=0x80f1, description: Neon floating-point dot product operations issued}
  - {name: SVE_FP_DOT_SPEC, encoding: event=0x80f2, description: SVE floating-point dot product operations issued}
  - {name: ASE_SVE_FP_DOT_SPEC, encoding: event=0x80f3,
     description: Neon or SVE floating-point dot product operations issued}
  - {name: ASE_FP_MMLA_SPEC, encoding: event=0x80f5, description: Neon floating-point matrix multiply operations issued}
  - {name: SVE_FP_MMLA_SPEC, encoding: event=0x80f6, description: SVE floating-point matrix multiply operations issued}
  - {name: ASE_SVE_FP_MMLA_SPEC, encoding: event=0x80f7,
     description: Neon or SVE floating-point matrix multiply operations issued}
  - {name: ASE_INT_DOT_SPEC, encoding: event=0x80f9, description: Neon integer dot product operations issued}
  - {name: SVE_INT_DOT_SPEC, encoding: event=0x80fa, description: SVE integer dot product operations issued}
  - {name: ASE_SVE_INT_DOT_SPEC, encoding: event=0x80fb, description: Neon or SVE integer dot product operations issued}
  - {name: ASE_INT_MMLA_SPEC, encoding: event=0x80fd, description: Neon integer matrix multiply operations issued}
  - {name: SVE_INT_MMLA_SPEC, encoding: event=0x80fe, description: SVE integer matrix multiply operations issued}
  - {name: ASE_SVE_INT_MMLA_SPEC, encoding: event=0x80ff,
     description: Neon or SVE integer matrix multiply operations issued}
  - {name: BR_SKIP_RETIRED, encoding: event=0x8107, description: Untaken branches retired}
  - {name: BR_IMMED_TAKEN_RETIRED, encoding: event=0x8108, description: Taken direct branches retired}
  - {name: BR_IMMED_SKIP_RETIRED, encoding: event=0x8109, description: Untaken direct branches retired}
  - {name: BR_IND_TAKEN_RETIRED, encoding: event=0x810a, description: Taken indirect branches retired}
  - {name: BR_IND_SKIP_RETIRED, encoding: event=0x810b, description: Untaken indirect branches retired}
  - {name: BR_INDNR_TAKEN_RETIRED, encoding: event=0x810c, description: Taken non-return indirect branches retired}
  - {name: BR_INDNR_SKIP_RETIRED, encoding: event=0x810d, description: Untaken non-return indirect branches retired}
  - {name: BR_RETURN_ANY_RETIRED, encoding: event=0x810e, description: Return branches retired}
  - {name: BR_RETURN_SKIP_RETIRED, encoding: event=0x810f, description: Untaken return branches retired}
  - {name: BR_IMMED_PRED_RETIRED, encoding: event=0x8110, description: Well predicted direct branches retired}
  - {name: BR_IMMED_MIS_PRED_RETIRED, encoding: event=0x8111, description: Mispredicted direct branches retired}
  - {name: BR_IND_PRED_RETIRED, encoding: event=0x8112, description: Well predicted indirect branches retired}
  - {name: BR_IND_MIS_PRED_RETIRED, encoding: event=0x8113, description: Mispredicted indirect branches retired}
  - {name: BR_RETURN_PRED_RETIRED, encoding: event=0x8114, description: Well predicted return branches retired}
  - {name: BR_RETURN_MIS_PRED_RETIRED, encoding: event=0x8115, description: Mispredicted return branches retired}
  - {name: BR_INDNR_PRED_RETIRED, encoding: event=0x8116,
     description: Well predicted non-return indirect branches retired}
  - {name: BR_INDNR_MIS_PRED_RETIRED, encoding: event=0x8117,
     description: Mispredicted non-return indirect branches retired}
  - {name: BR_TAKEN_PRED_RETIRED, encoding: event=0x8118, description: Well predicted taken branches retired}
  - {name: BR_TAKEN_MIS_PRED_RETIRED, encoding: event=0x8119, description: Mispredicted taken branches retired}
  - {name: BR_SKIP_PRED_RETIRED, encoding: event=0x811a, description: Well predicted untaken branches retired}
  - {name: BR_SKIP_MIS_PRED_RETIRED, encoding: event=0x811b, description: Mispredicted untaken branches retired}
  - {name: BR_PRED_RETIRED, encoding: event=0x811c, description: Well predicted branches retired}
  - {name: BR_IND_RETIRED, encoding: event=0x811d, description: Indirect branches retired}
  - {name: BR_INDNR_RETIRED, encoding: event=0x811e, description: Non-return indirect branches retired}
  - {name: BRB_FILTRATE, encoding: event=0x811f, description: Branches written to the branch record buffer}
  - {name: INST_FETCH_PERCYC, encoding: event=0x8120, description: "Instruction fetches in flight, summed over cycles"}
  - {name: MEM_ACCESS_RD_PERCYC, encoding: event=0x8121,
     description: "Memory accesses for reads in flight, summed over cycles"}
  - {name: MEM_ACCESS_WR_PERCYC, encoding: event=0x8122,
     description: "Memory accesses for writes in flight, summed over cycles"}
  - {name: MEM_ACCESS_PERCYC, encoding: event=0x8123, description: "Memory accesses in flight, summed over cycles"}
  - {name: INST_FETCH, encoding: event=0x8124, description: Instruction fetches}
  - {name: DTLB_WALK_PERCYC, encoding: event=0x8128, description: "Data page table walks in flight, summed over cycles"}
  - {name: ITLB_WALK_PERCYC, encoding: event=0x8129,
     description: "Instruction page table walks in flight, summed over cycles"}
  - {name: SAMPLE_FEED_BR, encoding: event=0x812a, description: Statistical profiling samples of branches}
  - {name: SAMPLE_FEED_LD, encoding: event=0x812b, description: Statistical profiling samples of loads}
  - {name: SAMPLE_FEED_ST, encoding: event=0x812c, description: Statistical profiling samples of stores}
  - {name: SAMPLE_FEED_OP, encoding: event=0x812d, description: Statistical profiling samples that pass the type filter}
  - {name: SAMPLE_FEED_EVENT, encoding: event=0x812e,
     description: Statistical profiling samples that pass the event filter}
  - {name: SAMPLE_FEED_LAT, encoding: event=0x812f,
     description: Statistical profiling samples that pass the latency filter}
  - {name: L1D_TLB_RW, encoding: event=0x8130, description: L1 data TLB accesses on demand}
  - {name: L1I_TLB_RD, encoding: event=0x8131, description: L1 instruction TLB accesses for reads}
  - {name: L1D_TLB_PRFM, encoding: event=0x8132, description: L1 data TLB accesses for prefetch instructions}
  - {name: L1I_TLB_PRFM, encoding: event=0x8133, description: L1 instruction TLB accesses for prefetch instructions}
  - {name: DTLB_HWUPD, encoding: event=0x8134, description: Data page table updates by hardware}
  - {name: ITLB_HWUPD, encoding: event=0x8135, description: Instruction page table updates by hardware}
  - {name: DTLB_STEP, encoding: event=0x8136, description: Data page table reads during walks}
  - {name: ITLB_STEP, encoding: event=0x8137, description: Instruction page table reads during walks}
  - {name: DTLB_WALK_LARGE, encoding: event=0x8138, description: Data page table walks that end at a large page}
  - {name: ITLB_WALK_LARGE, encoding: event=0x8139, description: Instruction page table walks that end at a large page}
  - {name: DTLB_WALK_SMALL, encoding: event=0x813a, description: Data page table walks that end at a small page}
  - {name: ITLB_WALK_SMALL, encoding: event=0x813b, description: Instruction page table walks that end at a small page}
  - {name: DTLB_WALK_RW, encoding: event=0x813c, description: Data page table walks on demand}
  - {name: ITLB_WALK_RD, encoding: event=0x813d, description: Instruction page table walks for reads}
  - {name: DTLB_WALK_PRFM, encoding: event=0x813e, description: Data page table walks for prefetch instructions}
  - {name: ITLB_WALK_PRFM, encoding: event=0x813f, description: Instruction page table walks for prefetch instructions}
  - {name: L1D_CACHE_RW, encoding: event=0x8140, description: L1 data cache accesses on demand}
  - {name: L1I_CACHE_RD, encoding: event=0x8141, description: L1 instruction cache accesses for reads}
  - {name: L1D_CACHE_PRFM, encoding: event=0x8142, description: L1 data cache accesses for prefetch instructions}
  - {name: L1I_CACHE_PRFM, encoding: event=0x8143, description: L1 instruction cache accesses for prefetch instructions}
  - {name: L1D_CACHE_MISS, encoding: event=0x8144, description: L1 data cache misses}
  - {name: L1I_CACHE_HWPRF, encoding: event=0x8145, description: L1 instruction cache accesses for the prefetcher}
  - {name: L1D_CACHE_REFILL_PRFM, encoding: event=0x8146, description: L1 data cache refills for prefetch instructions}
  - {name: L1I_CACHE_REFILL_PRFM, encoding: event=0x8147,
     description: L1 instruction cache refills for prefetch instructions}
  - {name: L2D_CACHE_RW, encoding: event=0x8148, description: L2 cache accesses on demand}
  - {name: L2I_CACHE_RD, encoding: event=0x8149, description: L2 instruction cache accesses for reads}
  - {name: L2D_CACHE_PRFM, encoding: event=0x814a, description: L2 cache accesses for prefetch instructions}
  - {name: L2I_CACHE_PRFM, encoding: event=0x814b, description: L2 instruction cache accesses for prefetch instructions}
  - {name: L2D_CACHE_MISS, encoding: event=0x814c, description: L2 cache misses}
  - {name: L2I_CACHE_HWPRF, encoding: event=0x814d, description: L2 instruction cache accesses for the prefetcher}
  - {name: L2D_CACHE_REFILL_PRFM, encoding: event=0x814e, description: L2 cache refills for prefetch instructions}
  - {name: L2I_CACHE_REFILL_PRFM, encoding: event=0x814f,
     description: L2 instruction cache refills for prefetch instructions}
  - {name: L3D_CACHE_RW, encoding: event=0x8150, description: L3 cache accesses on demand}
  - {name: L3D_CACHE_PRFM, encoding: event=0x8151, description: L3 cache accesses for prefetch instructions}
  - {name: L3D_CACHE_MISS, encoding: event=0x8152, description: L3 cache misses}
  - {name: L3D_CACHE_REFILL_PRFM, encoding: event=0x8153, description: L3 cache refills for prefetch instructions}
  - {name: L1D_CACHE_HWPRF, encoding: event=0x8154, description: L1 data cache accesses for the prefetcher}
  - {name: L2D_CACHE_HWPRF, encoding: event=0x8155, description: L2 cache accesses for the prefetcher}
  - {name: L3D_CACHE_HWPRF, encoding: event=0x8156, description: L3 cache accesses for the prefetcher}
  - {name: STALL_FRONTEND_MEMBOUND, encoding: event=0x8158, description: Front-end stall cycles waiting for memory}
  - {name: STALL_FRONTEND_L1I, encoding: event=0x8159,
     description: Front-end stall cycles waiting for an L1 instruction miss}
  - {name: STALL_FRONTEND_L2I, encoding: event=0x815a, description: Front-end stall cycles waiting for an L2 miss}
  - {name: STALL_FRONTEND_MEM, encoding: event=0x815b,
     description: Front-end stall cycles waiting for a miss in the last cache level}
  - {name: STALL_FRONTEND_TLB, encoding: event=0x815c, description: Front-end stall cycles waiting for a TLB miss}
  - {name: STALL_FRONTEND_CPUBOUND, encoding: event=0x8160,
     description: Front-end stall cycles waiting for the core itself}
  - {name: STALL_FRONTEND_FLOW, encoding: event=0x8161,
     description: Front-end stall cycles waiting for branch prediction}
  - {name: STALL_FRONTEND_FLUSH, encoding: event=0x8162,
     description: Front-end stall cycles waiting for a refill after a flush}
  - {name: STALL_FRONTEND_RENAME, encoding: event=0x8163,
     description: Front-end stall cycles waiting for a rename register}
  - {name: STALL_BACKEND_MEMBOUND, encoding: event=0x8164, description: Back-end stall cycles waiting for memory}
  - {name: STALL_BACKEND_L1D, encoding: event=0x8165, description: Back-end stall cycles waiting for an L1 data miss}
  - {name: STALL_BACKEND_L2D, encoding: event=0x8166, description: Back-end stall cycles waiting for an L2 miss}
  - {name: STALL_BACKEND_TLB, encoding: event=0x8167, description: Back-end stall cycles waiting for a TLB miss}
  - {name: STALL_BACKEND_ST, encoding: event=0x8168, description: Back-end stall cycles waiting for a store}
  - {name: STALL_BACKEND_CPUBOUND, encoding: event=0x816a,
     description: Back-end stall cycles waiting for the core itself}
  - {name: STALL_BACKEND_BUSY, encoding: event=0x816b,
     description: Back-end stall cycles waiting for a full issue queue}
  - {name: STALL_BACKEND_ILOCK, encoding: event=0x816c,
     description: Back-end stall cycles waiting for an earlier result}
  - {name: STALL_BACKEND_RENAME, encoding: event=0x816d,
     description: Back-end stall cycles waiting for a rename register}
  - {name: CAS_NEAR_PASS, encoding: event=0x8171, description: Compare-and-swaps that succeeded in the core's own cache}
  - {name: CAS_NEAR_SPEC, encoding: event=0x8172, description: Compare-and-swaps done in the core's own cache}
  - {name: CAS_FAR_SPEC, encoding: event=0x8173, description: Compare-and-swaps sent out to the interconnect}
  - {name: L1D_CACHE_REFILL_HWPRF, encoding: event=0x81bc, description: L1 data cache refills for the prefetcher}
  - {name: L2D_CACHE_REFILL_HWPRF, encoding: event=0x81bd, description: L2 cache refills for the prefetcher}
  - {name: L1I_CACHE_HIT_RD, encoding: event=0x81c0, description: L1 instruction cache hits for reads}
  - {name: L1I_CACHE_HIT_RD_FPRFM, encoding: event=0x81d0,
     description: L1 instruction cache hits for reads after a prefetch instruction}
  - {name: L1I_CACHE_HIT_RD_FHWPRF, encoding: event=0x81e0,
     description: L1 instruction cache hits for reads after the prefetcher}
  - {name: L1I_CACHE_HIT, encoding: event=0x8200, description: L1 instruction cache hits}
  - {name: L1I_CACHE_HIT_PRFM, encoding: event=0x8208, description: L1 instruction cache hits for prefetch instructions}
  - {name: L1I_LFB_HIT_RD, encoding: event=0x8240, description: L1 instruction fill buffer hits for reads}
  - {name: L1I_LFB_HIT_RD_FPRFM, encoding: event=0x8250,
     description: L1 instruction fill buffer hits for reads after a prefetch instruction}
  - {name: L1I_LFB_HIT_RD_FHWPRF, encoding: event=0x8260,
     description: L1 instruction fill buffer hits for reads after the prefetcher}
  - {name: L2D_CACHE_PRF, encoding: event=0x8285, description: L2 cache accesses for any prefetch}
  - {name: L2D_CACHE_REFILL_PRF, encoding: event=0x828d, description: L2 cache refills for any prefetch}
  - {name: LL_CACHE_REFILL, encoding: event=0x829a, description: Last-level cache refills}
