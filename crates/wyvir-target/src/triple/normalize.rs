//! Putting the parts of a loosely written triple in their places, with LLVM's results.

use super::{Arch, Environment, ObjectFormat, Os, SubArch, Vendor, version_in};

const ARCH: usize = 0;
const VENDOR: usize = 1;
const OS: usize = 2;
const ENVIRONMENT: usize = 3;

pub(super) fn normalize(text: &str) -> String {
    let mut parts = Parts::new(text);
    // A fifth part names the object format, unless the search for the environment passes over it.
    let mut format = text.split('-').nth(4).and_then(ObjectFormat::parse);
    parts.settle(ARCH, |part| is_known(ARCH, part));
    parts.settle(VENDOR, |part| is_known(VENDOR, part));
    parts.settle(OS, |part| is_known(OS, part) || windows_runtime(part).is_some());
    parts.settle(ENVIRONMENT, |part| {
        is_known(ENVIRONMENT, part) || {
            format = ObjectFormat::parse(part);
            format.is_some()
        }
    });
    // In `arm-none-eabi`, `none` is the operating system.
    if let ([Some(_), None, None, Some(_)], ["none", "", ..]) = (parts.placed, &parts.loose[..]) {
        parts.loose.swap(0, 1);
    }
    respell(parts.placed.map(Option::unwrap_or_default), parts.in_order(), format)
}

fn is_known(place: usize, part: &str) -> bool {
    match place {
        ARCH => Arch::parse(part) != Arch::Unknown,
        VENDOR => Vendor::parse(part) != Vendor::Unknown,
        OS => Os::parse(part) != Os::Unknown,
        _ => Environment::parse(part) != Environment::Unknown,
    }
}

/// The environment meant by an "operating system" that is really a runtime on Windows.
fn windows_runtime(os: &str) -> Option<Environment> {
    [("mingw", Environment::Gnu), ("cygwin", Environment::Cygnus), ("msys", Environment::Cygnus)]
        .into_iter()
        .find_map(|(name, environment)| os.starts_with(name).then_some(environment))
}

/// A triple being sorted. The loose parts, in order, fill whatever places the settled ones leave.
struct Parts<'a> {
    placed: [Option<&'a str>; 4],
    /// An empty one is a gap.
    loose: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    fn new(text: &'a str) -> Self {
        let mut parts = Self { placed: [None; 4], loose: Vec::new() };
        for (place, part) in text.split('-').enumerate() {
            match parts.placed.get_mut(place) {
                Some(slot) if is_known(place, part) => *slot = Some(part),
                _ => parts.loose.push(part),
            }
        }
        parts
    }

    /// Fills `place`, if it is free, with the first loose part that fits. The rest keep their order.
    fn settle(&mut self, place: usize, mut fits: impl FnMut(&str) -> bool) {
        if self.placed[place].is_some() {
            return;
        }
        let Some(from) = self.loose.iter().position(|part| fits(part)) else { return };
        let to = self.placed[..place].iter().filter(|slot| slot.is_none()).count();
        if to < from {
            let part = std::mem::take(&mut self.loose[from]);
            self.squeeze_in(to, part);
        }
        for index in from..to {
            self.squeeze_in(index, "");
        }
        self.placed[place] = Some(self.loose.remove(to));
    }

    /// Inserts a loose part. The next gap, if there is one, closes to make room.
    fn squeeze_in(&mut self, index: usize, part: &'a str) {
        if let Some(gap) = self.loose[index..].iter().position(|part| part.is_empty()) {
            self.loose.remove(index + gap);
        }
        self.loose.insert(index, part);
    }

    fn in_order(&self) -> Vec<&'a str> {
        let mut loose = self.loose.iter().copied();
        let mut parts: Vec<_> =
            self.placed.iter().filter_map(|slot| slot.or_else(|| loose.next())).collect();
        parts.extend(loose);
        parts.into_iter().map(|part| if part.is_empty() { "unknown" } else { part }).collect()
    }
}

/// Joins the parts, giving the platforms that have several spellings their preferred one.
fn respell(known: [&str; 4], parts: Vec<&str>, format: Option<ObjectFormat>) -> String {
    let mut parts: Vec<String> = parts.into_iter().map(String::from).collect();
    let os = Os::parse(known[OS]);
    let environment = Environment::parse(known[ENVIRONMENT]);

    if let Some(version) = known[ENVIRONMENT].strip_prefix("androideabi") {
        parts[ENVIRONMENT] = format!("android{version}");
    }
    if Vendor::parse(known[VENDOR]) == Vendor::Suse && environment == Environment::GnuEabi {
        parts[ENVIRONMENT] = Environment::GnuEabiHf.to_string();
    }

    let runtime = windows_runtime(known[OS]);
    if os == Os::Windows || runtime.is_some() {
        let environment = match runtime {
            Some(runtime) => Some(runtime.to_string()),
            None => (environment != Environment::Unknown).then(|| parts[ENVIRONMENT].clone()),
        };
        let format = format.filter(|&format| format != ObjectFormat::Coff);
        parts.truncate(OS);
        parts.push(Os::Windows.to_string());
        if environment.is_none() && format.is_none() {
            parts.push(Environment::Msvc.to_string());
        }
        parts.extend(environment);
        parts.extend(format.map(|format| format.to_string()));
    }

    if parts[ARCH] == Arch::Dxil.name() {
        parts.truncate(4);
        if let Some(model) = known[OS].strip_prefix(Os::ShaderModel.name()) {
            parts[ARCH] = match (model, version_in(model)) {
                ("6.x", _) => SubArch::Dxil1_9.to_string(),
                (_, Some([6, minor, _])) => format!("dxilv1.{minor}"),
                _ => SubArch::Dxil1_0.to_string(),
            };
        }
    }
    parts.join("-")
}
