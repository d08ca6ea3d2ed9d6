//! Macros that give a closed enum its list of variants, its spelling and its SPIR-V number from one table.

/// Implements `ALL`, `name`, `from_name`, `Display` and `Serialize` from each variant's spelling.
macro_rules! spelled {
    ($enum:ident { $($variant:ident = $name:expr),* $(,)? }) => {
        impl $enum {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The variant at this position in [`Self::ALL`]. It compiles to one comparison.
            #[inline]
            pub const fn from_index(index: u32) -> Option<Self> {
                match index {
                    $(_ if index == Self::$variant as u32 => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// How messages and the IR's text form spell it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The variant that [`Self::name`] spells this way.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }

        impl serde::Serialize for $enum {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

/// Declares an enum whose variants mean what those of a SPIR-V enum do. `Ours = Theirs` renames one.
macro_rules! spirv_enum {
    ($(#[$meta:meta])* $enum:ident: $spirv:ident { $($variant:ident $(= $theirs:ident)?),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $enum {
            $(#[doc = concat!("As SPIR-V's `", stringify!($spirv), "` defines it.")] $variant),*
        }

        spelled!($enum { $($variant = stringify!($variant)),* });

        impl $enum {
            /// Its number in SPIR-V.
            pub const fn to_spirv(self) -> u32 {
                match self { $(Self::$variant => spirv_enum!(@theirs $spirv $variant $($theirs)?) as u32),* }
            }

            /// The variant with this number in SPIR-V.
            pub fn from_spirv(word: u32) -> Option<Self> {
                match rspirv::spirv::$spirv::from_u32(word)? {
                    $(spirv_enum!(@theirs $spirv $variant $($theirs)?) => Some(Self::$variant),)*
                    #[allow(unreachable_patterns, reason = "some tables cover the whole SPIR-V enum")]
                    _ => None,
                }
            }
        }
    };
    (@theirs $spirv:ident $variant:ident) => { rspirv::spirv::$spirv::$variant };
    (@theirs $spirv:ident $variant:ident $theirs:ident) => { rspirv::spirv::$spirv::$theirs };
}
