//! The version at the end of a package's name, such as `v1`, `v2beta1`, `v1p1alpha` or `v1test`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stability {
    Stable,
    Unstable,
}

/// `None` if the package does not end in a version, or is nothing but one.
pub(crate) fn stability(package: &str) -> Option<Stability> {
    let version = package.rsplit_once('.')?.1.strip_prefix('v')?;
    let is_number = |text: &str| text.parse::<i32>().is_ok_and(|number| number > 0);
    let prerelease = version.split_once("alpha").or(version.split_once("beta"));
    let is_unstable = match (version.split_once("test"), prerelease) {
        (Some((major, _)), _) => is_number(major),
        (None, Some((release, minor))) => {
            release.splitn(2, 'p').all(is_number) && (minor.is_empty() || is_number(minor))
        }
        (None, None) => return is_number(version).then_some(Stability::Stable),
    };
    is_unstable.then_some(Stability::Unstable)
}
