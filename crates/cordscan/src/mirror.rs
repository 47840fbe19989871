//! Declares a stored type that has, so far, the same fields or variants as one of the library's.

/// Declares the type, and conversions both ways. If the library's type changes, these stop compiling,
/// and the stored one stays as it is.
macro_rules! mirror {
    (struct $name:ident = $live:ty { $($field:ident: $type:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name { $($field: $type),* }
        const _: () = {
            type Live = $live;
            mirror!(@struct Live => $name { $($field)* });
            mirror!(@struct $name => Live { $($field)* });
        };
    };
    (enum $name:ident = $live:ty {
        $($variant:ident $(($($item:ident: $item_type:ty),*))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) enum $name { $($variant $(($($item_type),*))? $({ $($field: $type),* })?),* }
        const _: () = {
            type Live = $live;
            mirror!(@enum Live => $name { $($variant $(($($item)*))? $({ $($field)* })?),* });
            mirror!(@enum $name => Live { $($variant $(($($item)*))? $({ $($field)* })?),* });
        };
    };
    // For a stored enum, declared apart, that lacks variants which the library's has gained since.
    (part $name:ident = $live:ty { $($variant:ident $({ $($field:ident),* })?),* $(,)? }) => {
        const _: () = {
            type Live = $live;
            mirror!(@enum $name => Live { $($variant $({ $($field)* })?),* });
            impl $name {
                fn of(live: Live) -> Option<Self> {
                    match live {
                        $(Live::$variant $({ $($field),* })? => Some(Self::$variant $({ $($field),* })?),)*
                        _ => None,
                    }
                }
            }
        };
    };
    (@struct $from:ident => $to:ident { $($field:ident)* }) => {
        impl From<$from> for $to {
            fn from($from { $($field),* }: $from) -> Self {
                Self { $($field: $field.into()),* }
            }
        }
    };
    (@enum $from:ident => $to:ident { $($variant:ident $(($($item:ident)*))? $({ $($field:ident)* })?),* }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $($from::$variant $(($($item),*))? $({ $($field),* })? =>
                        Self::$variant $(($($item.into()),*))? $({ $($field: $field.into()),* })?),*
                }
            }
        }
    };
}

pub(crate) use mirror;

/// Converts each item.
pub(crate) fn each<A: Into<B>, B>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}
