//! The closed vocabularies of the SMI.

/// An enum with the SMI's word for each variant. A table stores a variant as its position.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            pub(crate) const ALL: &[$name] = &[$($name::$variant,)+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$variant => $word,)+
                }
            }
        }
    };
}

words! {
    /// What a name stands for.
    Kind {
        Scalar = "scalar",
        Table = "table",
        Row = "row",
        Column = "column",
        Notification = "notification",
        Conformance = "conformance",
        Node = "node",
    }
}

words! {
    Access {
        NotAccessible = "not-accessible",
        AccessibleForNotify = "accessible-for-notify",
        ReadOnly = "read-only",
        ReadWrite = "read-write",
        ReadCreate = "read-create",
        WriteOnly = "write-only",
    }
}

words! {
    /// The statuses are ordered from most to least in use.
    Status {
        Current = "current",
        Mandatory = "mandatory",
        Optional = "optional",
        Deprecated = "deprecated",
        Obsolete = "obsolete",
    }
}

words! {
    /// The type that a textual convention comes down to.
    BaseType {
        Integer = "INTEGER",
        Unsigned32 = "Unsigned32",
        Counter32 = "Counter32",
        Counter64 = "Counter64",
        Gauge32 = "Gauge32",
        TimeTicks = "TimeTicks",
        IpAddress = "IpAddress",
        OctetString = "OCTET STRING",
        ObjectIdentifier = "OBJECT IDENTIFIER",
        Bits = "BITS",
        Opaque = "Opaque",
    }
}
