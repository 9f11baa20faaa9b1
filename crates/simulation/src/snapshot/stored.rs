//! Conversion between frozen types, which define a stored format, and the live types that code works with.

use refugium_animals::Task;
use refugium_genome::{Genome, SpeciesId};

/// A frozen type. Postcard stores no names, so the order and the types of its fields are the format.
pub trait Stored {
    type Live;

    fn from_live(live: Self::Live) -> Self;
    fn into_live(self) -> Self::Live;
}

impl<T: Stored> Stored for Vec<T> {
    type Live = Vec<T::Live>;

    fn from_live(live: Self::Live) -> Self {
        live.into_iter().map(T::from_live).collect()
    }

    fn into_live(self) -> Self::Live {
        self.into_iter().map(T::into_live).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    type Live = Option<T::Live>;

    fn from_live(live: Self::Live) -> Self {
        live.map(T::from_live)
    }

    fn into_live(self) -> Self::Live {
        self.map(T::into_live)
    }
}

macro_rules! store_unchanged {
    ($($name:ty),*) => {$(
        impl Stored for $name {
            type Live = $name;

            fn from_live(live: $name) -> $name {
                live
            }

            fn into_live(self) -> $name {
                self
            }
        }
    )*};
}

// The rules define a genome's words, a species' id and the order of tasks, so their encodings cannot change.
store_unchanged!(bool, u8, u16, u32, u64, u128, usize, i128, f64, String, Genome, SpeciesId, Task);

/// Declares a frozen struct or enum, and its conversion by field or variant name.
///
/// A new live field fails to compile here. List it after `skip`, where it takes its default, and store it
/// in a section if it must survive.
macro_rules! define_stored {
    ($visibility:vis struct $name:ident as $live:path {
        $($field:ident: $type:ty),* $(; skip $($skipped:ident),*)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $visibility struct $name {
            $($field: $type),*
        }

        impl Stored for $name {
            type Live = $live;

            fn from_live(live: $live) -> $name {
                $name { $($field: Stored::from_live(live.$field)),* }
            }

            fn into_live(self) -> $live {
                Self::Live { $($field: self.$field.into_live(),)* $($($skipped: Default::default()),*)? }
            }
        }
    };
    ($visibility:vis enum $name:ident as $live:path { $($variant:ident),* }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $visibility enum $name {
            $($variant),*
        }

        impl Stored for $name {
            type Live = $live;

            fn from_live(live: $live) -> $name {
                match live {
                    $(<$live>::$variant => $name::$variant),*
                }
            }

            fn into_live(self) -> $live {
                match self {
                    $($name::$variant => <$live>::$variant),*
                }
            }
        }
    };
}

pub(super) use define_stored;
