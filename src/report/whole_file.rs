//! A file that is replaced only by a whole one.
//!
//! The new text goes to a draft beside the old file, and takes its name at the end. Where there is
//! no old file, the draft has that name from the start, so that a long table can be watched.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Names for a stream that is already open, which must be written even if it is a plain file.
const STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

pub struct WholeFile {
    path: PathBuf,
    /// What is being written. A plain file is not opened until there is something to write.
    file: Option<File>,
    /// It is removed unless the writing is finished.
    draft: Option<PathBuf>,
}

impl WholeFile {
    /// Fails at once if the path cannot be written, and changes nothing.
    pub fn open(path: &Path) -> io::Result<Self> {
        let is_new = !path.exists();
        let is_stream = STREAMS.iter().any(|stream| path.starts_with(stream));
        let file = File::options().append(true).create(true).open(path)?;
        if is_stream || !file.metadata()?.is_file() {
            return Ok(Self { path: path.into(), file: Some(file), draft: None });
        }
        // A symbolic link stays, and the file behind it is replaced.
        let path = path.canonicalize()?;
        if is_new {
            drop(file);
            fs::remove_file(&path)?;
        }
        Ok(Self { path, file: None, draft: None })
    }

    #[cfg(feature = "cli")]
    pub fn is_begun(&self) -> bool {
        self.file.is_some()
    }

    fn begin(&mut self) -> io::Result<File> {
        let name = format!("chipgame-{:08x}.partial", rand::random::<u32>());
        let create = |path: PathBuf| File::create_new(&path).map(|file| (file, path));
        // An old file may be writable in a folder that is not.
        let (file, draft) = create(self.path.clone())
            .or_else(|_| create(self.path.with_file_name(&name)))
            .or_else(|_| create(std::env::temp_dir().join(&name)))?;
        self.draft = Some(draft);
        // Some file systems have no permissions to copy.
        let _ = self.path.metadata().and_then(|old| file.set_permissions(old.permissions()));
        Ok(file)
    }

    /// Puts what was written in the old file's place.
    pub fn finish(mut self) -> io::Result<()> {
        self.draft.take_if(|draft| *draft == self.path);
        let Some(draft) = self.draft.clone() else { return Ok(()) };
        // A full disk may show only now.
        self.file.take().map_or(Ok(()), |file| file.sync_data())?;
        if !is_shared(&self.path, &draft) && fs::rename(&draft, &self.path).is_ok() {
            return Ok(());
        }
        io::copy(&mut File::open(&draft)?, &mut File::create(&self.path)?).map(drop)
    }

    /// Keeps what was written without touching an old file, and says where if that is elsewhere.
    #[cfg(feature = "cli")]
    pub fn set_aside(mut self) -> Option<PathBuf> {
        self.draft.take().filter(|draft| *draft != self.path)
    }
}

/// Whether the old file has other names or another owner, which a renaming would lose.
#[cfg(unix)]
fn is_shared(old: &Path, draft: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let traits = |path: &Path| path.metadata().map(|m| (m.nlink(), m.uid(), m.gid())).ok();
    traits(old) != traits(draft)
}

#[cfg(not(unix))]
fn is_shared(_: &Path, _: &Path) -> bool {
    false
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| self.begin(), Ok)?;
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        self.file = None;
        // At worst the draft stays behind.
        let _ = self.draft.as_ref().map(fs::remove_file);
    }
}
