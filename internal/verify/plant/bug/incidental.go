package bug

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// These guesses only keep notes away and order a search. They clear nothing.
var (
	word           = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	observingWords = strings.Fields(`log logf logs logger loggers logging logr logrus slog klog glog zap zerolog hclog debugf infof warnf tracef
		metric metrics telemetry statsd expvar otel opentelemetry opencensus tracing tracer prometheus histogram gauge`)
	tidyingCalls = strings.Fields("Close Lock Unlock RLock RUnlock Grow Put Stop cancel Helper")
)

// isIncidental reports whether the code at c is no behaviour that a test should pin down.
func (f *File) isIncidental(c inspector.Cursor) bool {
	if observes(f.Package.Name()) || observes(f.Path[strings.LastIndexByte(f.Path, '/')+1:]) || observes(function(c)) {
		return true
	}
	if e, ok := c.Node().(ast.Expr); ok && f.Info.Types[e].Value != nil && f.Info.TypeOf(e).String() == "time.Duration" {
		return true
	}
	if call := callOf(c.Node()); call != nil && slices.Contains(tidyingCalls, f.calleeName(call)) {
		return true
	}
	for outer := range c.Enclosing() {
		call, isCall := outer.Node().(*ast.CallExpr)
		isMessage := isCall && outer != c && (f.makesError(call) || f.calleeName(call) == "panic")
		decidesOnLog := role(outer) == edge.IfStmt_Cond && f.onlyObserves(outer.Parent().Node())
		if isMessage || decidesOnLog || f.onlyObserves(outer.Node()) {
			return true
		}
	}
	return false
}

// onlyObserves reports whether a node does nothing but log or measure.
func (f *File) onlyObserves(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IfStmt:
		return n.Init == nil && f.onlyObserves(n.Body) && (n.Else == nil || f.onlyObserves(n.Else))
	case *ast.RangeStmt:
		return f.onlyObserves(n.Body)
	case *ast.BlockStmt:
		return len(n.List) > 0 && !slices.ContainsFunc(n.List, func(s ast.Stmt) bool { return !f.onlyObserves(s) })
	case *ast.IncDecStmt:
		return observes(f.text(n.X))
	}
	call := callOf(n)
	if call == nil {
		return false
	}
	callee, _ := typeutil.Callee(f.Info, call).(*types.Func)
	if callee == nil || callee.Pkg() == nil {
		return observes(f.calleeName(call))
	}
	owner := callee.Pkg().Name()
	if receiver := callee.Signature().Recv(); receiver != nil {
		owner += " " + types.TypeString(receiver.Type(), (*types.Package).Name)
	}
	isOtel := strings.HasPrefix(callee.Pkg().Path(), "go.opentelemetry.io/")
	return isOtel || owner != "math" && observes(owner+" "+types.ExprString(call.Fun))
}

func observes(name string) bool {
	return slices.ContainsFunc(word.FindAllString(name, -1), func(w string) bool { return slices.Contains(observingWords, strings.ToLower(w)) })
}

// callOf returns the call that a node is, or that is all of a statement.
func callOf(n ast.Node) *ast.CallExpr {
	switch n := n.(type) {
	case *ast.ExprStmt:
		return callOf(n.X)
	case *ast.DeferStmt:
		return n.Call
	case *ast.CallExpr:
		return n
	}
	return nil
}

func (f *File) calleeName(call *ast.CallExpr) string {
	if callee := typeutil.Callee(f.Info, call); callee != nil {
		return callee.Name()
	}
	return ""
}

// makesError reports whether a call only builds an error from a message.
func (f *File) makesError(call *ast.CallExpr) bool {
	callee := typeutil.StaticCallee(f.Info, call)
	return callee != nil && (callee.FullName() == "fmt.Errorf" || callee.FullName() == "errors.New")
}
