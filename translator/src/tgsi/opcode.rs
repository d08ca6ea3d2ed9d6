//! The opcodes, and the one table of their operands.

use crate::ir::{Scalar, Stage};

/// What follows an instruction's registers in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trailer {
    Nothing,
    /// A texture target, and perhaps offsets.
    Texture,
    /// Perhaps offsets.
    Offsets,
    /// Perhaps qualifiers, a target and a format.
    Memory,
    /// Perhaps an instruction's number.
    Label,
}

struct Row {
    destinations: u8,
    sources: u8,
    trailer: Trailer,
    reads: Option<Scalar>,
}

macro_rules! opcodes {
    ($($destinations:literal, $sources:literal, $trailer:ident, $reads:ident: $($opcode:ident)+;)*) => {
        keywords! {
            /// What an instruction does, by the name that Mesa's `tgsi.rst` gives it.
            #[expect(non_camel_case_types, reason = "these are the mnemonics")]
            Opcode, "opcode" { $($($opcode = stringify!($opcode),)+)* }
        }

        static TABLE: [Row; Opcode::ALL.len()] = [$($({
            _ = Opcode::$opcode;
            Row { destinations: $destinations, sources: $sources, trailer: Trailer::$trailer, reads: opcodes!(@type $reads) }
        },)+)*];
    };
    (@type Any) => { None };
    (@type $scalar:ident) => { Some(Scalar::$scalar) };
}

// Destinations, sources, what follows them, and the type of the first source.
opcodes! {
    1, 1, Nothing, Any: MOV READ_FIRST;
    1, 2, Nothing, Any: READ_INVOC;
    1, 1, Nothing, F32: ARL ARR LIT RCP RSQ SQRT EXP LOG FRC FLR ROUND CEIL TRUNC EX2 LG2 SIN COS SSG
        DDX DDY DDX_FINE DDY_FINE PK2H PK2US PK4B PK4UB F2I F2U F2D F2I64 F2U64 INTERP_CENTROID FBFETCH;
    1, 2, Nothing, F32: ADD MUL DIV DP2 DP3 DP4 DST MIN MAX POW LDEXP SLT SGE SEQ SGT SLE SNE FSLT FSGE FSEQ FSNE
        INTERP_SAMPLE INTERP_OFFSET;
    1, 3, Nothing, F32: MAD FMA LRP CMP;

    1, 1, Nothing, I32: UARL I2F I2D I2I64 INEG IABS ISSG IMSB;
    1, 2, Nothing, I32: IDIV MOD IMIN IMAX IMUL_HI ISHR ISLT ISGE;
    1, 3, Nothing, I32: IBFE;
    1, 1, Nothing, U32: U2F U2D U2I64 NOT BREV POPC LSB UMSB UP2H UP2US UP4B UP4UB VOTE_ANY VOTE_ALL VOTE_EQ BALLOT;
    1, 2, Nothing, U32: UADD UMUL UMUL_HI UDIV UMOD UMIN UMAX AND OR XOR SHL USHR USLT USGE USEQ USNE;
    1, 3, Nothing, U32: UMAD UCMP UBFE;
    1, 4, Nothing, U32: BFI;

    1, 1, Nothing, F64: DABS DNEG DSSG DFRAC DTRUNC DCEIL DFLR DROUND DRCP DSQRT DRSQ D2F D2I D2U D2I64 D2U64;
    1, 2, Nothing, F64: DADD DMUL DDIV DMIN DMAX DLDEXP DSLT DSGE DSEQ DSNE;
    1, 3, Nothing, F64: DMAD DFMA;
    2, 1, Nothing, F64: DFRACEXP;
    1, 1, Nothing, I64: I64ABS I64NEG I64SSG I642F I642D;
    1, 2, Nothing, I64: I64DIV I64MOD I64MIN I64MAX I64SHR I64SLT I64SGE;
    1, 1, Nothing, U64: U642F U642D;
    1, 2, Nothing, U64: U64ADD U64MUL U64DIV U64MOD U64MIN U64MAX U64SHL U64SHR U64SLT U64SGE U64SEQ U64SNE;

    1, 2, Texture, F32: TEX TEX_LZ TXP TXB TXL LODQ;
    1, 3, Texture, F32: TEX2 TXB2 TXL2 TG4;
    1, 4, Texture, F32: TXD;
    1, 2, Texture, I32: TXF TXF_LZ TXQ;
    1, 1, Texture, Any: TXQS SAMP2HND;
    1, 3, Offsets, F32: SAMPLE GATHER4 LOD;
    1, 4, Offsets, F32: SAMPLE_B SAMPLE_C SAMPLE_C_LZ SAMPLE_L;
    1, 5, Offsets, F32: SAMPLE_D;
    1, 2, Offsets, I32: SAMPLE_I SVIEWINFO;
    1, 3, Offsets, I32: SAMPLE_I_MS;
    1, 2, Nothing, Any: SAMPLE_POS;
    1, 1, Nothing, Any: SAMPLE_INFO;

    1, 1, Memory, Any: RESQ IMG2HND;
    1, 2, Memory, Any: LOAD STORE;
    1, 3, Memory, Any: ATOMUADD ATOMFADD ATOMXCHG ATOMAND ATOMOR ATOMXOR ATOMUMIN ATOMUMAX ATOMIMIN ATOMIMAX
        ATOMINC_WRAP ATOMDEC_WRAP;
    1, 4, Memory, Any: ATOMCAS;

    1, 0, Nothing, Any: CLOCK READ_HELPER;
    0, 1, Nothing, F32: KILL_IF;
    0, 1, Nothing, U32: EMIT ENDPRIM MEMBAR SWITCH CASE;
    0, 1, Label, F32: IF;
    0, 1, Label, U32: UIF;
    0, 0, Label, Any: ELSE BGNLOOP ENDLOOP BGNSUB CAL;
    0, 0, Nothing, Any: ENDIF BRK CONT DEFAULT ENDSWITCH RET ENDSUB END NOP KILL DEMOTE BARRIER;
}

impl Opcode {
    /// How many registers it writes.
    #[inline]
    pub fn destinations(self) -> usize {
        TABLE[self as usize].destinations.into()
    }

    /// How many registers it reads.
    #[inline]
    pub fn sources(self) -> usize {
        TABLE[self as usize].sources.into()
    }

    /// The type that it reads its first source as, or nothing if it only moves bits or that source is a resource.
    #[inline]
    pub fn source_type(self) -> Option<Scalar> {
        TABLE[self as usize].reads
    }

    #[inline]
    pub(crate) fn trailer(self) -> Trailer {
        TABLE[self as usize].trailer
    }

    /// Mesa's table gives `SAMPLE_INFO` a second source that its documentation does not, so either form is read.
    pub(crate) fn takes(self, sources: usize) -> bool {
        sources == self.sources() || (self == Self::SAMPLE_INFO && sources == 2)
    }

    /// Whether a shader of `stage` may have it.
    #[inline]
    pub fn is_allowed_in(self, stage: Stage) -> bool {
        use Opcode::*;
        match self {
            DDX | DDY | DDX_FINE | DDY_FINE | KILL | KILL_IF | DEMOTE | READ_HELPER | FBFETCH | INTERP_CENTROID
            | INTERP_SAMPLE | INTERP_OFFSET | LODQ | LOD => stage == Stage::Fragment,
            EMIT | ENDPRIM => stage == Stage::Geometry,
            BARRIER => matches!(stage, Stage::Compute | Stage::TessellationControl),
            _ => true,
        }
    }
}
