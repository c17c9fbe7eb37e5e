package lab

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a job object, which a process's descendants cannot leave.
type family struct {
	first *os.Process
	job   windows.Handle
}

// newFamily ignores errors: without a job, the limit on time still holds for the first process.
func newFamily(p *os.Process) *family {
	job, _ := windows.CreateJobObject(nil, nil)
	_ = p.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return &family{p, job}
}

func (f *family) usage() Usage {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	var account struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		user, kernel, _, _ int64
		_, _, active, _    uint32
	}
	if f.job != 0 {
		_ = windows.QueryInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
		_ = windows.QueryInformationJobObject(f.job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&account)), uint32(unsafe.Sizeof(account)), nil)
	}
	return Usage{CPU: time.Duration(account.user+account.kernel) * 100, Memory: int64(limits.PeakJobMemoryUsed), Processes: int(account.active)}
}

// wantsCore is not known here.
func (f *family) wantsCore() bool { return false }

func (f *family) end() {
	_ = f.first.Kill()
	if f.job != 0 {
		_ = windows.TerminateJobObject(f.job, 1)
		_ = windows.CloseHandle(f.job)
		f.job = 0
	}
}
